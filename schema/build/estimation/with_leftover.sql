-- In:  `rows`, in which the columns `key` spell a context of order n, nearest word first.
-- Out: the same rows, with what that context leaves over: all, if pruning kept nothing after it.
select
    given.*,
    coalesce(leftovers.leftover, 1) as leftover
from {{ rows }} as given
left join leftovers_{{ n }} as leftovers
    on {{ matching('given', key, 'leftovers', context_key(n)) }}
