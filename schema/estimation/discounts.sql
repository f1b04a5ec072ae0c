-- The smoother's discounts, from the numbers n1, n2, … of n-grams seen once, twice, ….
-- Out: two rows per order. The model uses those of its weights; a short fragment, answered
--      as if this order were the highest, uses those of the raw counts.
{% import smoother.file as formula with context %}
with counts_of_counts as (
    {% for n in range(1, order + 1) %}
        {% for weight in ['weight', 'raw_count'] %}
            select
                {% for k in range(1, formula.discounts | length + 2) %}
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
        {% for discount in formula.discounts %}
            {{ discount }} as d{{ loop.index }},
        {% endfor %}
        n,
        for_fragments
    from counts_of_counts
),

judged as (
    select
        *,
        not coalesce({{ formula.are_valid if formula.discounts else 'true' }}, false) as is_fallback
    from estimated
)

select
    n,
    for_fragments,
    is_fallback,
    {% for discount in formula.discounts %}
        case
            when not is_fallback then d{{ loop.index }}
            {% if variant.has_given_fallback %}
                else (select settings.fallback_{{ loop.index }} from settings)
            {% else %}
                else {{ formula.fallback[loop.index0] }}
            {% endif %}
        end as d{{ loop.index }},
    {% endfor %}
    -- What unigrams interpolate with: every word but <s> alike, and any that pad the vocabulary.
    1e0 / greatest(
        (select count(*) - 1 from model_words),
        {% if variant.is_padded %}(select settings.vocab_pad from settings){% else %}1{% endif %}
    ) as uniform_prob
from judged
