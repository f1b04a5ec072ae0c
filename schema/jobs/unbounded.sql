-- What follows the longest suffix of a context that occurs in the text (Liu and others 2024,
-- "Infini-gram"): P(w | suffix) = count(suffix w) / count(suffix).
-- In:  _tokens and _words of a corpus, by name; a context, split into _sentences; and the shortest
--      and longest suffix to consider. The higher _least is, the rarer a word can lead the search.
-- Out: a row per word; one with no word if the suffix has none to offer; none without a suffix.
create or replace macro _lmdb.next_unbounded(
    _tokens, _words, _sentences, _k, _prefix, _least, _most
) as table
with _lm_arguments as (
    select
        _sentences as sentences,
        cast(_k as bigint) as _lm_k
),

_lm_history as materialized (
    select history[greatest(len(history) + 1 - _most, 1):] as history
    from _lmdb.histories('_lm_arguments')
    where sentences is not null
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
    left join query_table(_words) as words on places.word = words.word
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
    where back between 1 and _least
    having count(word_id) = count(*)
),

_lm_sought as materialized (
    select
        places.*,
        tokens.token_id + anchor.back as next_id,
        next_id - places.back as token_id
    from query_table(_tokens) as tokens
    inner join _lm_anchor as anchor on tokens.word_id = anchor.word_id
    inner join _lm_places as places on tokens.position + anchor.back >= places.back
),

_lm_matches as materialized (
    select
        max(case when sought.back = 0 then tokens.word_id end) as word_id,
        min(tokens.document_id) as document_id,
        coalesce(min(case
            when sought.back > 0 and tokens.word_id is distinct from sought.word_id
                then sought.back - 1
        end), max(sought.back)) as length
    from query_table(_tokens) as tokens
    inner join _lm_sought as sought on tokens.token_id = sought.token_id
    group by sought.next_id
    having min(sought.back) = 0
),

_lm_counts as materialized (
    select
        word_id,
        length,
        cast(sum(weight) as bigint) as count
    from _lmdb.weighted('_lm_matches')
    where
        length = (select max(longest.length) from _lm_matches as longest)
        and length >= _least
    group by word_id, length
    union all
    select
        word_id,
        0 as length,
        cast(sum(weight) as bigint) as count
    from _lmdb.weighted(_tokens)
    where _least = 1 and word_id <> {{ BOS }} and (select count(*) from _lm_matches) = 0
    group by word_id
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
    inner join query_table(_words) as words on counts.word_id = words.word_id
    where
        counts.word_id <> {{ UNK }}
        and _lmdb.begins_with(words.word, _prefix)
    qualify
        row_number() over (order by counts.count desc, words.word asc)
        <= (select _lm_k from _lm_arguments)
)

select
    offered.word,
    cast(offered.count as double) / suffix.total as prob,
    log10(prob) as log10_prob,
    cast(suffix.length + 1 as integer) as matched_order,
    offered.count,
    coalesce(array_to_string(suffix.suffix_words, ' '), '') as suffix,
    suffix.total as suffix_count
from _lm_suffix as suffix
left join _lm_offered as offered on true
order by offered.count desc, offered.word asc;
