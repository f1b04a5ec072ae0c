-- Order n as ARPA files have it: each n-gram with its probability, and with the leftover of the
-- context that it forms for the order above as its back-off weight.
-- Nothing follows </s> or an unseen word, so they have no weight. <s> gets ARPA's -99.
{% import smoother.file as formula %}
{% set has_backoff = smoother.backs_off and n < order %}
with as_context as (
    {% if has_backoff %}
        {% with rows = 'probabilities_' ~ n, key = ngram_key(n), n = n + 1 %}
            {% include 'estimation/with_context.sql' %}
        {% endwith %}
    {% else %}
        select * from probabilities_{{ n }}
    {% endif %}
)

select
    {% for column in ngram_key(n) %}
        {{ column }},
    {% endfor %}
    raw_count,
    case when word_id = {{ BOS }} then -99 else log10(prob) end as log10_prob,
    {% if has_backoff %}
        case
            when word_id = {{ EOS }} or (raw_count = 0 and word_id <> {{ BOS }}) then 0
            else log10({{ formula.leftover() }})
        end as log10_backoff
    {% else %}
        0 as log10_backoff
    {% endif %}
from as_context
{% if n == 1 %}
    where prob > 0 or word_id = {{ BOS }}
{% endif %}
