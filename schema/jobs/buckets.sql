-- In:  _lm_scores (perplexity). Out: for each row, in order, its part of the data set, as in CCNet
--      (Wenzek and others 2020): the head up to the first percentile, the tail above the second.
select
    case
        when perplexity <= (select quantile_disc(perplexity, $head) from _lm_scores) then 'head'
        when perplexity <= (select quantile_disc(perplexity, $middle) from _lm_scores) then 'middle'
        when perplexity is not null then 'tail'
    end as bucket
from _lm_scores
order by place
