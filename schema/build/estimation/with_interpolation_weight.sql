-- In:  `rows`, in which the columns `key` spell a context of order n, nearest word first.
-- Out: the same rows, with what that context leaves over: all, if pruning kept nothing after it.
select
    given.*,
    coalesce(interpolation_weights.interpolation_weight, 1) as interpolation_weight
from {{ rows }} as given
left join interpolation_weights_{{ n }} as interpolation_weights
    on {{ matching('given', key, 'interpolation_weights', context_key(n)) }}
