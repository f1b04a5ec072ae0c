-- In:  {{ ngrams }}, of order n, with a column for each word; and {{ contexts }}, the order below,
--      with its ids.
-- Out: the same n-grams, each with the id of its context. That is NULL if the model lacks it.
select
    {% for column in ngram_key(n) %}
        ngrams.{{ column }},
    {% endfor %}
    {{ 'contexts.id' if n > 1 else ROOT }} as context_id,
    cast(ngrams.log10_prob as {{ log_type }}) as log10_prob,
    cast(ngrams.log10_backoff as {{ log_type }}) as log10_backoff,
    {{ 'ngrams.raw_count' if keeps_counts else 0 }} as raw_count
from {{ ngrams }} as ngrams
{% if n > 1 %}
    left join {{ contexts }} as contexts
        on {{ matching('ngrams', context_key(n), 'contexts', ngram_key(n - 1)) }}
{% endif %}
