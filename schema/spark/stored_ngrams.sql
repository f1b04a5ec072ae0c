-- Order n of the table `ngrams` of model/tables.sql. Sorted by the whole key, so that not even the
-- commonest context has to fit one partition.
select
    {{ n }} as n,
    {% for column in ngram_key(order) %}
        {{ column if loop.index <= n else PAD }} as {{ column }},
    {% endfor %}
    cast(log10_prob as decimal(9, 7)) as log10_prob,
    cast(log10_backoff as decimal(9, 7)) as log10_backoff,
    cast({{ 'raw_count' if keeps_counts else 0 }} as bigint) as raw_count
from backoff_form_{{ n }}
order by {{ (context_key(n) + ['word_id']) | join(', ') }}
