-- Maximum likelihood: c(h w) / c(h•). It leaves nothing over, and so never backs off.
{% set discounts = [] %}

{% macro own_share(weight) -%}
    cast({{ weight }} as double) / total
{%- endmacro %}
