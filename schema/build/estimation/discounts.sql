-- In:  discounts, the smoother's first select, and settings.
-- Out: the same rows, with the probability that unigrams interpolate with: every word but <s>
--      alike, and any that pad the vocabulary.
select
    discounts.*,
    1e0 / greatest((select count(*) - 1 from model_words), settings.vocab_pad) as uniform_prob
from discounts
cross join settings
