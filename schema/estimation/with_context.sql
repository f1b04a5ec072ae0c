-- Adds to each row of {{ rows }} the statistics and discounts of a context of order {{ n }}.
-- The columns {{ key | join(', ') }} spell that context, nearest word first.
-- An outer join, because the optimizer may reorder inner ones: joining contexts to the order
-- below, on the middle words that they share, multiplies the rows.
select
    source.*,
    {% if smoother.has_discounts %}
        discounts.d1,
        discounts.d2,
        discounts.d3,
        discounts.uniform_prob,
    {% endif %}
    coalesce(contexts.total, 1) as total,
    coalesce(contexts.types, 1) as types,
    coalesce(contexts.seen_once, 1) as seen_once,
    coalesce(contexts.seen_twice, 0) as seen_twice
from {{ rows }} as source
left join contexts_{{ n }} as contexts
    on {{ matching('source', key, 'contexts', context_key(n)) }}
{% if smoother.has_discounts %}
    cross join (
        select * from model_discounts
        where n = {{ n }} and not for_fragments
    ) as discounts
{% endif %}
