-- In:  parsed_1, still in words. Out: its words with ids, the markers first.
-- Some toolkits write <UNK>.
create temporary table model_words as
with listed as (
    select
        word_id as file_word,
        max(log10_prob) as log10_prob,
        case
            when file_word = '<UNK>' and not bool_or(file_word = '<unk>') over () then '<unk>'
            else file_word
        end as word
    from parsed_1
    group by file_word
),

with_markers as (
    select
        listed.log10_prob,
        markers.word_id as marker_id,
        coalesce(listed.word, markers.word) as word,
        coalesce(listed.file_word, markers.word) as file_word
    from listed
    full join (
        values ('<s>', {{ BOS }}), ('</s>', {{ EOS }}), ('<unk>', {{ UNK }})
    ) as markers (word, word_id) on listed.word = markers.word
)

select
    word,
    file_word,
    log10_prob,
    log10_prob is null as is_missing,
    cast(row_number() over (
        order by marker_id asc nulls last, log10_prob desc, word asc
    ) as integer) as word_id
from with_markers;

-- As in KenLM: no <unk> means -100, and no </s> makes that an unknown word.
create temporary table unigrams as
select
    words.word_id,
    coalesce(stated.log10_backoff, 0) as log10_backoff,
    coalesce(stated.log10_prob, case
        when words.word_id = {{ BOS }} then -99
        else max(case
            when words.word_id = {{ UNK }} then coalesce(words.log10_prob, -100)
        end) over ()
    end) as log10_prob
from model_words as words
left join parsed_1 as stated on words.file_word = stated.word_id;
