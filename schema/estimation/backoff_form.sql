-- Order n as ARPA files have it: each n-gram with its probability, and with the leftover of the
-- context that it forms for the order above as its back-off weight.
-- Nothing follows </s> or an unseen word, so they have no weight. <s> gets ARPA's -99 for the
-- logarithm of 0, as does whatever a given discount of 0 leaves with nothing.
{% import smoother.file as formula with context %}
{% set has_backoff = smoother.backs_off and n < order %}
with as_context as (
    {% if has_backoff and has_shares and not smoother.has_fixed_weight %}
        select
            probabilities.*,
            coalesce(leftovers.leftover, 1) as leftover
        from probabilities_{{ n }} as probabilities
        left join leftovers_{{ n + 1 }} as leftovers
            on {{ matching('probabilities', ngram_key(n), 'leftovers', context_key(n + 1)) }}
    {% elif has_backoff and not has_shares %}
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
    case
        when word_id = {{ BOS }} then -99
        {% if not smoother.covers_unseen %}when prob = 0 then null{% endif %}
        else greatest(log10(prob), -99)
    end as log10_prob,
    {% if has_backoff and has_shares %}
        greatest(log10({{ formula.fixed_weight | default('leftover') }}), -99) as log10_backoff
    {% elif has_backoff %}
        case
            when word_id = {{ EOS }} or (raw_count = 0 and word_id <> {{ BOS }}) then 0
            else greatest(
                log10({{ formula.leftover() }}), -99
            )
        end as log10_backoff
    {% else %}
        0 as log10_backoff
    {% endif %}
from as_context
