-- Maximum likelihood: c(h w) / c(h•). It leaves nothing over, and so never backs off.

{% macro own_share(weight) -%}
    cast({{ weight }} as double) / total
{%- endmacro %}
