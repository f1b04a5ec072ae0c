-- Back-off weights that make a distribution sum to 1.

-- What a context's stored words leave, over what the same words leave at the order below.
-- Where they are the whole vocabulary, both are rounding errors, and the weight is never used.
{% macro weight(stored, shorter) -%}
    case when {{ shorter }} > 1 - 1e-9 then 1 else greatest(1 - {{ stored }}, 1e-12) / (1 - {{ shorter }}) end
{%- endmacro %}

-- Joins `shares` to the order below as `shorter`, or unigrams to the uniform distribution.
{% macro join_shorter(n) -%}
    {% if n == 1 %}
        cross join (select max(uniform_prob) as prob from model_discounts) as shorter
    {% else %}
        left join probabilities_{{ n - 1 }} as shorter
            on {{ matching('shares', ngram_key(n - 1), 'shorter', ngram_key(n - 1)) }}
    {% endif %}
{%- endmacro %}
