-- Add-k (Lidstone): (c(h w) + k) / (c(h•) + k V). Its one discount is -k.
-- It never backs off: after an unseen context, every word has 1 / V.
{% set discounts = ['(select -k from settings)'] %}
{% set are_valid = 'true' %}
{% set fallback = ['0'] %}

{% macro own_share(weight) -%}
    ({{ weight }} + (select -max(d1) from {{ discounts_table }})) / (
        coalesce(total, 0) + (select -max(d1) * round(1 / max(uniform_prob)) from {{ discounts_table }})
    )
{%- endmacro %}
