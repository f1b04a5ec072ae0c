-- Relative entropy pruning (Stolcke 1998). Dropping h w gives it p' = P(w | h') by backing off,
-- and changes the weight of h from a to a'. That raises the entropy of the model by
--     D = -P(h) [ p (ln p' + ln a' - ln p) + (ln a' - ln a) (1 - sum of p) ]
-- and its perplexity by the share e^D - 1. Each n-gram is rated as if it alone were dropped.
-- In:  shorter_probs, of order n, and joint_<n-1> with P(h).
-- Out: the n-grams that reach the threshold, each with that share as its `rise`.
insert into rises by name
with probs as (
    select
        *,
        sum(prob) over same_context as stored,
        sum(shorter_prob) over same_context as shorter
    from shorter_probs
    window same_context as (partition by {{ context_key(n) }})
),

weights as (
    select
        *,
        ln(_lmdb.backoff_weight(stored, shorter)) as before,
        ln(_lmdb.backoff_weight(stored - prob, shorter - shorter_prob)) as after
    from probs
),

rated as (
    select
        weights.n,
        {{ ngram_key(order, 'weights') }},
        case
            when weights.prob = 0 or weights.shorter_prob = 0 then cast('inf' as double)
            else greatest(0, exp(-history.joint * (
                weights.prob * (ln(weights.shorter_prob) + weights.after - ln(weights.prob))
                + (weights.after - weights.before) * (1 - weights.stored)
            )) - 1)
        end as rise
    from weights
    inner join joint_{{ n - 1 }} as history
        on {{ matching('weights', context_key(n), 'history', ngram_key(n - 1)) }}
)

select * from rated
where rise >= $threshold
