-- Interpolated Witten-Bell (Chen and Goodman 1998, section 2.5): each different word after a
-- context counts as one more observation, of something new.
{% set discounts = [] %}

{% macro own_share(weight) -%}
    cast({{ weight }} as double) / (total + types)
{%- endmacro %}

{% macro leftover() -%}
    cast(types as double) / (total + types)
{%- endmacro %}
