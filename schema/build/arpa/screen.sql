-- In:  parsed_<n>. Out: one row. Unless it is suspect, the slower first_fault.sql is spared.
-- Sorting hashes is the quickest way to rule out repeated n-grams.
with hashed as (
    select hash({{ ngram_key(n) }}) as ngram_hash
    from parsed_{{ n }}
),

neighbours as (
    select ngram_hash = lag(ngram_hash) over (order by ngram_hash) as are_equal
    from hashed
)

select
    count(*) as ngrams,
    count(*) filter (where log10_prob > 0) as positives,
    -- The last word of `Windows 95` would pass for a weight.
    min(line_number) filter (
        where log10_backoff > 10 or ($is_highest and log10_backoff <> 0)
    ) as first_odd_weight,
    count(fault) > 0 or (select bool_or(are_equal) from neighbours) as is_suspect
from parsed_{{ n }}
