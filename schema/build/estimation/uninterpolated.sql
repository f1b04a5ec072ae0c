-- In:  `rows`, the kept n-grams of order n.
-- Out: the same rows, each with no more than its discounted probability.
select
    {{ ngram_key(n) }},
    raw_count,
    discounted_prob as prob
from {{ rows }}
