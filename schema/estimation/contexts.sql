-- The statistics of the contexts of order n.
-- Most contexts occur once and so are all alike. Leaving them out makes every later join
-- several times smaller; with_context.sql fills them in again.
select *
from (
    {% with ngrams = 'ngrams_' ~ n, weight = 'weight', key = context_key(n) %}
        {% include 'shared/context_statistics.sql' %}
    {% endwith %}
) as contexts
where total > 1
