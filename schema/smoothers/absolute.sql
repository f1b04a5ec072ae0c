-- Interpolated absolute discounting (Ney, Essen and Kneser 1994): D = n1 / (n1 + 2 n2).
{% set discounts = ['n1 / nullif(n1 + 2 * n2, 0)'] %}
{% set are_valid = 'd1 > 0 and d1 < 1' %}
{% set fallback = ['0.5e0'] %}

{% macro own_share(weight) -%}
    greatest({{ weight }} - d1, 0) / total
{%- endmacro %}

{% macro leftover() -%}
    d1 * types / total
{%- endmacro %}
