-- In:  `ngrams`, the rows of a trie in the order of their contexts.
-- Out: one row, with the counts that decide the size of its model file.
-- A context has a long run if it is followed by more than 8 words. To find those without grouping
-- all contexts, each row is compared with the one 8 places before it.
with long_runs as (
    select count(*) + 8 as followers
    from (
        select
            context_id,
            lag(context_id, 8) over () as earlier_context_id
        from {{ ngrams }}
        where n > 0
    ) as compared
    where context_id = earlier_context_id
    group by context_id
),

-- Logarithms that do not fit in four bytes.
extremes as (
    select log10_prob as logarithm from {{ ngrams }}
    where log10_prob < -200 or log10_prob > 200
    union
    select log10_backoff as logarithm from {{ ngrams }}
    where log10_backoff < -200 or log10_backoff > 200
)

select
    count(*) + 1 as ids,
    count(*) filter (where n < {{ order }}) + 1 as contexts,
    count(*) filter (where raw_count >= 255) as large_counts,
    (select count(*) from extremes) as extremes,
    (select coalesce(sum(long_runs.followers), 0) from long_runs) as indexed,
    (
        select count(*) from long_runs
        where long_runs.followers > 32
    ) as summed_contexts
from {{ ngrams }}
