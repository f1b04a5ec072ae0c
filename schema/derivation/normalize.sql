-- Sets the back-off weights of the draft's contexts of order n, so that each sums to 1.
{% import 'shared/normalizing.sql' as normalizing %}
update temp.main.ngrams as ngrams
set log10_backoff = log10(contexts.weight)
from (
    select
        {% for column in context_key(n) %}
            {{ column }},
        {% endfor %}
        {{ normalizing.weight('sum(prob)', 'sum(shorter_prob)') }} as weight
    from (
        {% include 'derivation/shorter_probs.sql' %}
    ) as probs
    group by all
) as contexts
where
    ngrams.n = {{ n - 1 }}
    and {{ matching('contexts', context_key(n), 'ngrams', ngram_key(n - 1)) }}
