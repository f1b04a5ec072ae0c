-- In:  shares, a row per word, and probabilities_0.
-- Out: the same rows. Without interpolation, only the words that were never seen get the leftover.
select
    {{ ngram_key(1, 'shares') }},
    shares.raw_count,
    case when shares.raw_count > 0 then shares.share else shares.leftover * uniform.prob end as prob
from shares
inner join probabilities_0 as uniform on shares.word_id = uniform.word_id
