-- In:  shorter_probs, of order n. Sets the weights of the draft's contexts, so that each sums to 1.
update temp.main.ngrams as ngrams
set log10_backoff = log10(contexts.weight)
from (
    select
        {{ context_key(n) }},
        _lmdb.backoff_weight(sum(prob), sum(shorter_prob)) as weight
    from shorter_probs
    group by all
) as contexts
where
    ngrams.n = {{ n - 1 }}
    and {{ matching('contexts', context_key(n), 'ngrams', ngram_key(n - 1)) }}
