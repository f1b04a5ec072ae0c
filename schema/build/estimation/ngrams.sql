-- In:  the counts of order n.
-- Out: a row per n-gram without padding. Its weight is the count that the smoother goes by: raw,
--      or below Kneser-Ney's highest order, adjusted.
select
    {{ ngram_key(n) }},
    raw_count,
    {{ weight }} as weight
from counts_{{ n }}
where {{ first_word(n) }} <> {{ PAD }}
