-- The k likeliest words after a context. Ties go by the word.
create or replace macro {{ storage }}.next_words(_context, _k, _prefix) as table
with _lm_arguments as (
    select
        cast(_context as varchar) as _lm_context,
        cast(_k as bigint) as _lm_k,
        cast(_prefix as varchar) as _lm_prefix
),

_lm_request as (
    select
        _lm_k as k,
        {{ tokenizer }}.spelling(_lm_prefix) as prefix
    from _lm_arguments
),

_lm_contexts as (
    select
        '</s>' as asked_word,
        1 as text_id,
        _lm_context as context_text
    from _lm_arguments
),

_lm_sequences as (
    {% include 'answers/steps/context_sequences.sql' %}
)

select
    word,
    prob,
    log10_prob,
    matched_order,
    row_number() over (order by log10_prob desc, word asc) as rank
from (
    {% include 'answers/steps/distribution.sql' %}
) as distribution
qualify rank <= (select k from _lm_request)
order by rank;
