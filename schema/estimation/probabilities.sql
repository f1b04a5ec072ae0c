-- Interpolates order {{ n }} with the order below, and unigrams with the uniform distribution.
--     P(w | h) = own_share(h w) + leftover(h) P(w | h without its oldest word)
-- Out: a row per n-gram, with its probability.
{% import smoother.file as formula with context %}
with in_context as (
    {% with rows = 'ngrams_' ~ n, key = context_key(n) %}
        {% include 'estimation/with_context.sql' %}
    {% endwith %}
)

select
    {% for column in ngram_key(n) %}
        ngram.{{ column }},
    {% endfor %}
    ngram.raw_count,
    {{ formula.own_share('ngram.weight') }}
    {% if smoother.backs_off %}
        + {{ formula.leftover() }} * {{ 'uniform_prob' if n == 1 else 'shorter.prob' }}
    {% endif %}
        as prob
from in_context as ngram
{% if smoother.backs_off and n > 1 %}
    inner join probabilities_{{ n - 1 }} as shorter using ({{ ngram_key(n - 1) | join(', ') }})
{% endif %}
