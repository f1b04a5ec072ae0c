-- In:  _lm_scores (perplexity). Out: for each row, in order, its part of the data set, as in CCNet
--      (Wenzek and others 2020): the head up to the first percentile, the tail above the second.
with cuts as (
    select
        quantile_disc(perplexity, $head) as head,
        quantile_disc(perplexity, $middle) as middle
    from _lm_scores
)

select
    case
        when perplexity <= cuts.head then 'head'
        when perplexity <= cuts.middle then 'middle'
        when perplexity is not null then 'tail'
    end as bucket
from _lm_scores
cross join cuts
order by place
