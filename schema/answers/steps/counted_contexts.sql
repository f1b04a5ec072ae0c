-- In:  _lm_successors: the stored n-grams of each context that is answered from its raw counts.
-- Out: a row per such context, with all that the smoother's formula needs.
select
    contexts.*
    {% if smoother.backs_off %}
        , discounts.* exclude (n)
    {% endif %}
from (
    {% with ngrams = '_lm_successors', weight = 'raw_count' %}
        {% include 'shared/context_statistics.sql' %}
    {% endwith %}
) as contexts
{% if smoother.backs_off %}
    inner join (
        select
            n,
            d1,
            d2,
            d3,
            uniform_prob
        from {{ storage }}.discounts
        where for_fragments
    ) as discounts on contexts.n = discounts.n
{% endif %}
