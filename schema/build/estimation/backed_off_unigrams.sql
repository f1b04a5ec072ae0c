-- In:  discounted, a row per word, and probabilities_0.
-- Out: the same rows. Without interpolation, what the discounts free goes only to unseen words.
select
    {{ ngram_key(1, 'discounted') }},
    discounted.raw_count,
    case
        when discounted.raw_count > 0 then discounted.discounted_prob
        else discounted.interpolation_weight * uniform.prob
    end as prob
from discounted
inner join probabilities_0 as uniform on discounted.word_id = uniform.word_id
