-- In:  _lm_sequences, or a select of `questions` in word ids.
-- Out: a row per word to predict, with its probability: the factors of the chain rule.
-- The whole n-gram is looked up first, and only what it does not settle goes on.
{% set has_counts = has_fragments or not smoother.backs_off %}
{% set context = ['n'] + context_key(order) %}
with _lm_whole as materialized (
    select
        questions.*,
        ngrams.log10_prob as whole_log10_prob,
        ngrams.raw_count
    from (
        {% if questions is defined %}
            {{ questions }}
        {% else %}
            {% include 'answers/steps/questions.sql' %}
        {% endif %}
    ) as questions
    left join {{ storage }}.ngrams as ngrams using ({{ ngram_key(order) | join(', ') }})
),

{% if has_counts %}
-- The count is made to depend on both sides of the join. Otherwise DuckDB 2 sums the contexts
-- of the whole model first, and joins afterwards.
_lm_successors as (
    select
        {% for column in context %}
            ngrams.{{ column }},
        {% endfor %}
        ngrams.raw_count * sign(contexts.questions) as raw_count
    from {{ storage }}.ngrams as ngrams
    inner join (
        select
            {% for column in context %}
                {{ column }},
            {% endfor %}
            count(*) as questions
        from _lm_whole
        {% if smoother.backs_off %}where is_fragment{% endif %}
        group by all
    ) as contexts using ({{ context | join(', ') }})
),

_lm_counted as (
    {% with key = context %}{% include 'answers/steps/counted_contexts.sql' %}{% endwith %}
),
{% endif %}

_lm_evidence as (
    select
        {% if has_counts %}counted.* exclude ({{ context | join(', ') }}),{% endif %}
        {% if smoother.backs_off %}
            whole.whole_log10_prob is not null and not whole.is_fragment as is_settled,
            case when is_settled then whole.whole_log10_prob else shorter.matched_log10_prob end
                as matched_log10_prob,
            case when is_settled then whole.n else shorter.matched_n end as matched_n,
            shorter.backoffs,
        {% endif %}
        whole.*
    from _lm_whole as whole
    {% if smoother.backs_off %}
        left join (
            {% include 'answers/steps/shorter_matches.sql' %}
        ) as shorter
            on whole.sentence_id = shorter.sentence_id and whole.position = shorter.position
    {% endif %}
    {% if has_counts %}
        left join _lm_counted as counted on {{ matching('whole', context, 'counted', context) }}
    {% endif %}
)

select
    text_id,
    sentence_id,
    position,
    n,
    prob,
    log10_prob,
    matched_order,
    word_id = {{ UNK }} as is_oov
from (
    {% include 'answers/steps/rule.sql' %}
) as answers
