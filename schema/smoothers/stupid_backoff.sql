-- Stupid backoff (Brants and others 2007): the relative frequency of the longest n-gram that was
-- seen, times 0.4 for each word of context given up. These scores do not sum to 1.
{% set discounts = [] %}
{% set fixed_weight = '0.4e0' %}

-- A word that was never seen scores as a word seen once, backed off one step further.
{% macro own_share(weight) -%}
    case when {{ weight }} = 0 then {{ fixed_weight }} else {{ weight }} end / total
{%- endmacro %}
