-- Out: a row per context of order n, with the weight of its shorter context: whatever the shares
--      of its kept n-grams leave. A model that does not interpolate gives all that to the other
--      words, so it divides by what they have at the order below (Katz 1987).
{% import 'shared/normalizing.sql' as normalizing %}
{% set key = context_key(n) %}
select
    {% for column in key %}
        shares.{{ column }},
    {% endfor %}
    {% if smoother.interpolates %}
        greatest(1 - sum(shares.share), 0) as leftover
    {% else %}
        {{ normalizing.weight('sum(shares.share)', 'sum(shorter.prob)') }} as leftover
    {% endif %}
from shares_{{ n }} as shares
{% if not smoother.interpolates %}
    {{ normalizing.join_shorter(n) }}
{% endif %}
where shares.raw_count > 0
group by all
