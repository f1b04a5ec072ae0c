-- In:  _lm_sequences, or a select of `questions` in the form of tokens.sql.
-- Out: a row per word to predict, with its probability: the factors of the chain rule.
{% set has_counts = has_fragments or not smoother.backs_off %}
with _lm_tokens as (
    {% if questions is defined %}
        {{ questions }}
    {% else %}
        {% include 'answers/steps/tokens.sql' %}
    {% endif %}
),

_lm_walked as materialized (
    select
        * exclude (context_ids),
        -- The context whose counts give the answer, if any do.
        case
            {% if smoother.backs_off %}when not is_fragment then null{% endif %}
            when n = 1 then {{ ROOT }}
            else context_ids[n - 1]
        end as context_id
    from (
        {% include 'answers/steps/walk.sql' %}
    ) as walked
),

{% if has_counts %}
-- The count is made to depend on both sides of the join. Otherwise DuckDB 2 sums the contexts
-- of the whole model first, and joins afterwards.
_lm_successors as materialized (
    select
        ngrams.n,
        ngrams.context_id,
        ngrams.word_id,
        ngrams.raw_count * sign(contexts.questions) as raw_count
    from {{ storage }}.ngrams as ngrams
    inner join (
        select
            context_id,
            count(*) as questions
        from _lm_walked
        where context_id is not null
        group by all
    ) as contexts on ngrams.context_id = contexts.context_id
),

_lm_counted as (
    {% with key = ['context_id', 'n'] %}
        {% include 'answers/steps/counted_contexts.sql' %}
    {% endwith %}
),
{% endif %}

_lm_evidence as (
    select
        {% if has_counts %}
            counted.* exclude (context_id, n),
            own.raw_count,
        {% endif %}
        walked.*
    from _lm_walked as walked
    {% if has_counts %}
        left join _lm_counted as counted on walked.context_id = counted.context_id
        left join _lm_successors as own
            on walked.context_id = own.context_id and walked.word_id = own.word_id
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
