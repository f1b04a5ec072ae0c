-- In:  as_context: the probabilities of order n, each with the interpolation weight of the
--      context that the n-gram forms for the order above.
-- Out: the same rows as an ARPA file has them. -99 stands for the logarithm of 0, and NULL for a
--      word of which a model that never backs off knows nothing.
select
    {{ ngram_key(n) }},
    raw_count,
    case
        when word_id = {{ BOS }} then -99
        when prob > 0 or {{ backs_off }} then greatest(log10(prob), -99)
    end as log10_prob,
    case
        when {{ has_fixed_weight }} then log10(interpolation_weight)
        -- Nothing follows </s> or an unseen word, so they have no weight.
        when word_id = {{ EOS }} or (raw_count = 0 and word_id <> {{ BOS }}) then 0
        else greatest(log10(interpolation_weight), -99)
    end as log10_backoff
from as_context
