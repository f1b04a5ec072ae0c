-- The factors of `asked` under the model of order n. That is not trained: the model of the
-- highest order answers a context of n - 1 words, taken as a fragment, exactly as it would.
{% set questions %}
    select
        0 as text_id,
        sentence_id,
        position,
        {% for column in ngram_key(order) %}
            {{ column if loop.index <= n else PAD }} as {{ column }},
        {% endfor %}
        cast(least(position + 1, {{ n }}) as utinyint) as n,
        position + 1 >= {{ n }} and {{ n }} < {{ order }} as is_fragment
    from asked
{% endset %}
{% include 'answers/steps/factors.sql' %}
