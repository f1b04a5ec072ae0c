-- In:  arpa_1. Out: its words with ids, the markers first. Some toolkits write <UNK>.
create temporary table model_words as
with spelled as (
    select
        word_id_word as spelling,
        max(log10_prob) as log10_prob,
        case
            when word_id_word = '<UNK>' and not bool_or(word_id_word = '<unk>') over () then '<unk>'
            else word_id_word
        end as word
    from arpa_1
    group by word_id_word
),

with_markers as (
    select
        spelled.log10_prob,
        markers.word_id as marker_id,
        coalesce(spelled.word, markers.word) as word,
        coalesce(spelled.spelling, markers.word) as spelling
    from spelled
    full join (
        values ('<s>', {{ BOS }}), ('</s>', {{ EOS }}), ('<unk>', {{ UNK }})
    ) as markers (word, word_id) on spelled.word = markers.word
)

select
    word,
    spelling,
    log10_prob,
    log10_prob is null as is_missing,
    cast(row_number() over (
        order by marker_id asc nulls last, log10_prob desc, word asc
    ) as integer) as word_id
from with_markers;

-- As in KenLM: no <unk> means -100, and no </s> makes that an unknown word.
insert into arpa_1 by name
select
    0 as line_number,
    word as word_id_word,
    0 as log10_backoff,
    case
        when word_id = {{ BOS }} then -99
        else max(case when word_id = {{ UNK }} then coalesce(log10_prob, -100) end) over ()
    end as log10_prob
from model_words
qualify is_missing;
