-- A summary of order n. Only if it is suspect can first_fault.sql, which is slower, find anything.
-- Sorting hashes is the quickest way to rule out repeated n-grams.
with hashes as (
    select hash({{ ngram_key(n) | join(', ') }}) as digest
    from parsed_{{ n }}
),

neighbours as (
    select digest = lag(digest) over (order by digest) as are_equal
    from hashes
)

select
    count(*) as size,
    count(*) filter (where log10_prob > 0) as positives,
    count(fault) > 0 or (select bool_or(neighbours.are_equal) from neighbours) as is_suspect
from parsed_{{ n }}
