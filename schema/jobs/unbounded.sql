-- What follows the longest suffix of a context that occurs in the text (Liu and others 2024,
-- "Infini-gram"): P(w | suffix) = count(suffix w) / count(suffix).
-- Arguments: _lm_context, _lm_k, _lm_prefix, and the shortest and longest suffix to consider,
-- _lm_least and _lm_most. The higher the first is, the rarer a word can lead the search.
-- Out: a row per word; one with no word if the suffix has none to offer; none without a suffix.
{% import 'jobs/parts.sql' as parts with context %}
with _lm_contexts as (
    select
        1 as text_id,
        _lm_context as context_text,
        '</s>' as asked_word
    from _lm_arguments
),

_lm_history as materialized (
    select words[greatest(len(words) - _lm_most, 1):len(words) - 1] as history
    from (
        {% with order = 2147483647, sentences = parts.split('marked_sentences', 'context_text') %}
            {% include 'answers/steps/context_sequences.sql' %}
        {% endwith %}
    ) as sequences
    cross join _lm_arguments
),

-- `back` counts from the word to predict, which is 0.
_lm_places as materialized (
    select
        places.back,
        words.word_id
    from (
        select
            len(history) + 1 - generate_subscripts(history, 1) as back,
            unnest(history) as word
        from _lm_history
    ) as places
    left join selected_words as words on places.word = words.word
    union all
    select
        0 as back,
        null as word_id
),

_lm_anchor as (
    select
        max(word_id) as word_id,
        arg_max(back, word_id) as back
    from _lm_places
    where back between 1 and (select _lm_least from _lm_arguments)
    having count(word_id) = count(*)
),

_lm_wanted as materialized (
    select
        places.*,
        tokens.token_id + anchor.back as next_id,
        next_id - places.back as token_id
    from selected_tokens as tokens
    inner join _lm_anchor as anchor on tokens.word_id = anchor.word_id
    inner join _lm_places as places on tokens.position + anchor.back >= places.back
),

_lm_matches as materialized (
    select
        max(case when wanted.back = 0 then tokens.word_id end) as word_id,
        coalesce(min(case
            when wanted.back > 0 and tokens.word_id is distinct from wanted.word_id
                then wanted.back - 1
        end), max(wanted.back)) as length
    from selected_tokens as tokens
    inner join _lm_wanted as wanted on tokens.token_id = wanted.token_id
    group by wanted.next_id
    having min(wanted.back) = 0
),

_lm_counts as materialized (
    select
        word_id,
        length,
        count(*) as count
    from _lm_matches
    where
        length = (select max(longest.length) from _lm_matches as longest)
        and length >= (select _lm_least from _lm_arguments)
    group by word_id, length
    {% if may_be_empty %}
        union all
        select
            word_id,
            0 as length,
            count(*) as count
        from selected_tokens
        where word_id <> {{ BOS }} and (select count(*) from _lm_matches) = 0
        group by word_id
    {% endif %}
),

_lm_suffix as (
    select
        counts.length,
        history.history[len(history.history) + 1 - counts.length:] as suffix_words,
        cast(sum(counts.count) as bigint) as total
    from _lm_counts as counts
    cross join _lm_history as history
    group by all
),

_lm_offered as (
    select
        words.word,
        counts.count
    from _lm_counts as counts
    inner join selected_words as words on counts.word_id = words.word_id
    where
        counts.word_id <> {{ UNK }}
        and _lmdb.begins_with(words.word, (select _lm_prefix from _lm_arguments))
    qualify
        row_number() over (order by counts.count desc, words.word asc)
        <= (select _lm_k from _lm_arguments)
)

select
    offered.word,
    offered.count / suffix.total as prob,
    log10(prob) as log10_prob,
    cast(suffix.length + 1 as integer) as matched_order,
    offered.count,
    coalesce(array_to_string(suffix.suffix_words, ' '), '') as suffix,
    suffix.total as suffix_count
from _lm_suffix as suffix
left join _lm_offered as offered on true
order by offered.count desc, offered.word asc
