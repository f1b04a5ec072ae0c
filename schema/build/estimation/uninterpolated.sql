-- In:  `rows`, the kept n-grams of order n.
-- Out: the same rows, each with no more than its own share as its probability.
select
    {{ ngram_key(n) }},
    raw_count,
    share as prob
from {{ rows }}
