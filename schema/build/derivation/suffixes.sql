-- In:  the draft `ngrams`. Out: its rows of order n, each without its oldest word.
select
    id,
    {% for column in ngram_key(order) %}
        {{ column if loop.index < n else PAD }} as {{ column }},
    {% endfor %}
    n - 1 as n
from temp.main.ngrams
where n = {{ n }}
