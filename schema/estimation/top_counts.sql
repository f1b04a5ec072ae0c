-- Counts the longest n-grams.
-- Out: a row per n-gram of the model's order. Those cut short by <s> are padded.
select
    {% for column in ngram_key(order) %}
        {{ column }},
    {% endfor %}
    cast(count(*) as {{ count_type }}) as raw_count
from histories
group by all
