-- In:  `rows`, in which the columns `key` spell a context of order n, nearest word first.
-- Out: the same rows, with the statistics of that context and the discounts of that order.
-- An outer join, because the optimizer may reorder inner ones: joining contexts to the order
-- below, on the middle words that they share, multiplies the rows.
select
    given.*,
    discounts.*{% if is_group %} exclude (member_id){% endif %},
    coalesce(contexts.total, 1) as total,
    coalesce(contexts.types, 1) as types,
    coalesce(contexts.seen_once, 1) as seen_once,
    coalesce(contexts.seen_twice, 0) as seen_twice,
    coalesce(contexts.rarest, 1) as rarest
from {{ rows }} as given
left join contexts_{{ n }} as contexts on {{ matching('given', key, 'contexts', context_key(n)) }}
cross join (
    select * from model_discounts
    where n = {{ n }} and not for_fragments
) as discounts
{% if is_group %}where given.member_id = discounts.member_id{% endif %}
