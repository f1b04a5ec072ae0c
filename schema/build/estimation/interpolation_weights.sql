-- In:  the kept n-grams of order n, of a model that interpolates.
-- Out: a row per context, with the weight of its shorter context: all that the discounts free.
select
    {% for column in context_key(n) %}{{ column }}, {% endfor %}
    greatest(1 - sum(discounted_prob), 0) as interpolation_weight
from kept_{{ n }}
where raw_count > 0
group by all
