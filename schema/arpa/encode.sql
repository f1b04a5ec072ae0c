-- In:  `parsed`, as parse.sql gives it. Out: the same rows in word ids.
select
    parsed.line_number,
    {% for column in ngram_key(n) %}
        {{ column }}_ids.word_id as {{ column }},
    {% endfor %}
    parsed.log10_prob,
    parsed.log10_backoff,
    coalesce(parsed.fault, case
        {% for column in ngram_key(n) %}
            when {{ column }}_ids.word_id is null then 'has a word that is not among the 1-grams'
        {% endfor %}
    end) as fault
from ({{ parsed }}) as parsed
{% for column in ngram_key(n) %}
    left join model_words as {{ column }}_ids
        on parsed.{{ column }}_word = {{ column }}_ids.spelling
{% endfor %}
