-- In:  asked, and its factors. Out: their perplexity, with each sentence counted by its weight.
select
    _lmdb.perplexity(
        sum(cast(_lmdb.fixed_point(factors.log10_prob) as hugeint) * starts.weight) / 1e7,
        sum(starts.weight)
    ) as perplexity
from factors
inner join asked as starts on factors.sentence_id = starts.sentence_id and starts.position = 0
