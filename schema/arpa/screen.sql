-- The size of order n, and whether first_fault.sql, which is slower, might find anything in it.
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
    count(fault) > 0 or (select bool_or(neighbours.are_equal) from neighbours) as is_suspect
from parsed_{{ n }}
