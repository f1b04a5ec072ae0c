-- In:  discounted, a row per n-gram of order n, and the probabilities of the order below.
-- Out: the same rows, with
--      P(w | h) = discounted_prob(h w) + interpolation_weight(h) P(w | h'),
--      where h' is h without its oldest word.
select
    {{ ngram_key(n, 'discounted') }},
    discounted.raw_count,
    discounted.discounted_prob + discounted.interpolation_weight * shorter.prob as prob
from discounted
inner join probabilities_{{ n - 1 }} as shorter using ({{ ngram_key(n - 1) }})
