-- In:  selected_groups (document_id, weight, corpus), whose `corpus` names a group, or is NULL.
-- Out: a row for each of the $top n-grams that most set a group apart from all the other
--      documents, as keywords.sql has them. An n-gram with a sentence marker counts nowhere.
with _lm_places as (
    select * from _lmdb.ngram_places('_lmdb.tokens', '_lmdb.words', 'selected_groups', $n)
    where position >= $n and word_id <> {{ EOS }}
),

_lm_counts as materialized (
    select
        corpus as value,
        concat_ws(' ', nullif(context, ''), word) as word,
        cast(sum(count) as bigint) as count,
        bool_and(is_words) as is_words
    from _lmdb.ngram_counts('_lm_places', '_lmdb.words')
    group by all
),

_lm_both as (
    select
        value,
        word,
        count,
        cast(sum(count) over (partition by word) - count as bigint) as reference_count,
        sum(count) over (partition by value) as size,
        sum(count) over () - size as reference_size
    from _lm_counts
    qualify value is not null and ($everything or is_words)
)

select * from _lmdb.keyness('_lm_both', $min_count)
qualify
    row_number() over (partition by value order by log_likelihood desc, word asc) <= $top
    or $top is null
order by try_cast(value as double) asc nulls last, value asc, log_likelihood desc, word asc
