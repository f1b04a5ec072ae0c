-- Three discounts per order, from the numbers n1 … n4 of n-grams seen once … four times.
--     Dk = k - (k + 1) Y n(k+1) / nk,  Y = n1 / (n1 + 2 n2)   (Chen and Goodman 1998, eq. 26)
-- Out: two rows per order. The model uses those of its weights; a short fragment, answered
--      as if this order were the highest, uses those of the raw counts.
with counts_of_counts as (
    {% for n in range(1, order + 1) %}
        {% for weight in ['weight', 'raw_count'] %}
            select
                {% for k in range(1, 5) %}
                    cast(count(case when {{ weight }} = {{ k }} then 1 end) as double) as n{{ k }},
                {% endfor %}
                {{ n }} as n,
                {{ 'true' if weight == 'raw_count' else 'false' }} as for_fragments
            from ngrams_{{ n }}
            {% if not loop.last %}union all{% endif %}
        {% endfor %}
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

estimated as (
    select
        n,
        for_fragments,
        1 - 2 * n1 * n2 / nullif((n1 + 2 * n2) * n1, 0) as d1,
        2 - 3 * n1 * n3 / nullif((n1 + 2 * n2) * n2, 0) as d2,
        3 - 4 * n1 * n4 / nullif((n1 + 2 * n2) * n3, 0) as d3
    from counts_of_counts
),

-- No Dk can exceed k. One of 0 or less would leave unseen words without probability.
judged as (
    select
        *,
        not coalesce(d1 > 0 and d2 > 0 and d3 > 0, false) as is_fallback
    from estimated
)

select
    n,
    for_fragments,
    is_fallback,
    case when is_fallback then 0.5e0 else d1 end as d1,
    case when is_fallback then 1.0e0 else d2 end as d2,
    case when is_fallback then 1.5e0 else d3 end as d3,
    -- What unigrams interpolate with: every word but <s> alike.
    (select 1e0 / (count(*) - 1) from model_words) as uniform_prob
from judged
