-- Adds to each row of {{ rows }} the statistics and discounts of a context of order {{ n }}.
-- The columns {{ key | join(', ') }} spell that context, nearest word first.
-- An outer join, because the optimizer may reorder inner ones: joining contexts to the order
-- below, on the middle words that they share, multiplies the rows.
{% import smoother.file as formula with context %}
select
    source.*,
    {% for discount in formula.discounts %}
        discounts.d{{ loop.index }},
    {% endfor %}
    discounts.uniform_prob,
    {% if not smoother.interpolates %}
        coalesce(contexts.rarest, 1) as rarest,
    {% endif %}
    coalesce(contexts.total, 1) as total,
    coalesce(contexts.types, 1) as types,
    coalesce(contexts.seen_once, 1) as seen_once,
    coalesce(contexts.seen_twice, 0) as seen_twice
from {{ rows }} as source
left join contexts_{{ n }} as contexts
    on {{ matching('source', key, 'contexts', context_key(n)) }}
cross join (
    select * from model_discounts
    where n = {{ n }} and not for_fragments
) as discounts
