-- In:  `asked` (id, n, word_id, prev_1, …): n-grams in the ids of the model in `storage`.
-- Out: a row for each, with P(word | context) from the model's stored numbers.
{% set questions %}
    select
        id as text_id,
        id as sentence_id,
        0 as position,
        {% for column in ngram_key(order) %}
            {{ column }},
        {% endfor %}
        cast(least(n, {{ order }}) as utinyint) as n,
        false as is_fragment
    from {{ asked }}
{% endset %}
select
    text_id as id,
    prob
from (
    {% with has_fragments = false %}{% include 'answers/steps/factors.sql' %}{% endwith %}
) as factors
