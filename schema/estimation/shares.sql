-- Out: a row per n-gram of order n that pruning keeps, with its own share of its context.
--      Discounts and totals are those of the unpruned counts.
{% import smoother.file as formula with context %}
with in_context as (
    {% with rows = 'ngrams_' ~ n, key = context_key(n) %}
        {% include 'estimation/with_context.sql' %}
    {% endwith %}
)

select
    {% for column in ngram_key(n) %}
        {{ column }},
    {% endfor %}
    raw_count,
    {{ formula.own_share('weight') }} as share
from in_context
where
    true
    {% if n > 1 %}
        and raw_count > (
            select thresholds.threshold from thresholds
            where thresholds.n = {{ n }}
        )
    {% endif %}
    {% for column in ngram_key(n) if variant.prunes_words %}
        and {{ column }} <= (select max(model_words.word_id) from model_words)
    {% endfor %}
