-- In:  the selected text, and neighbours. The tokenizer ends a sentence within "type !roll", where
--      the stop belongs to the next word. Stores what it takes to write such text again:
--      ('type ! </s>', 'roll')  this ending always went on, here with this word;
--      ('! roll', NULL)         no space comes between them;
--      ('<s> roll', NULL)       no other sentence began with this word.
insert into {{ storage }}.spacings (first, second, is_spaced)
with unspaced_forms as (
    select form_id from _lmdb.forms
    where corpus_id = getvariable('corpus_id') and regexp_matches(form, '^[\p{L}\p{N}]')
),

starts as materialized (
    select
        tokens.token_id,
        {% if is_weighted %}tokens.weight,{% endif %}
        tokens.word_id
    from {{ tokens }} as tokens
    semi join unspaced_forms on tokens.form_id = unspaced_forms.form_id
    where tokens.position = 1
),

-- The markers </s> and <s> stand between the stop and the start.
prefixed as materialized (
    select
        before_words.word as before,
        stop_words.word as stop,
        start_words.word,
        {{ count }} as count
    from starts
    inner join selected_tokens as stops on starts.token_id - 3 = stops.token_id
    inner join selected_tokens as earlier on starts.token_id - 4 = earlier.token_id
    inner join selected_words as before_words on earlier.word_id = before_words.word_id
    inner join selected_words as stop_words on stops.word_id = stop_words.word_id
    inner join selected_words as start_words on starts.word_id = start_words.word_id
    semi join model_words on start_words.word = model_words.word
    group by all
),

pairs as (
    select
        before,
        word,
        sum(count) as count,
        bool_and(is_spaced) as is_spaced
    from neighbours
    where before = '<s>' or word in (select prefixed.stop from prefixed)
    group by all
),

always as materialized (
    select prefixed.*
    from prefixed
    inner join pairs on prefixed.before = pairs.before and prefixed.stop = pairs.word
    where pairs.is_spaced
    qualify sum(prefixed.count) over (partition by prefixed.before, prefixed.stop) = pairs.count
)

select
    before || ' ' || stop || ' </s>' as first,
    word as second,
    false as is_spaced
from always
union
select
    stop || ' ' || word as first,
    null as second,
    false as is_spaced
from always
union
select
    '<s> ' || always.word as first,
    null as second,
    false as is_spaced
from always
inner join pairs on pairs.before = '<s>' and always.word = pairs.word
group by always.word, pairs.count
having sum(always.count) = pairs.count;
