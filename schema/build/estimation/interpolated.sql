-- In:  shares, a row per n-gram of order n, and the probabilities of the order below.
-- Out: the same rows, with P(w | h) = share(h w) + leftover(h) P(w | h without its oldest word).
select
    {{ ngram_key(n, 'shares') }},
    shares.raw_count,
    shares.share + shares.leftover * shorter.prob as prob
from shares
inner join probabilities_{{ n - 1 }} as shorter using ({{ ngram_key(n - 1) }})
