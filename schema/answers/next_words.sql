-- The k likeliest words after each of a list of contexts. Ties go by the word.
create or replace macro {{ storage }}.next_words_many(_contexts, _k, _prefix) as table
with _lm_arguments as (
    select
        cast(_contexts as varchar[]) as _lm_all_contexts,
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
        generate_subscripts(_lm_all_contexts, 1) as text_id,
        unnest(_lm_all_contexts) as context_text
    from _lm_arguments
),

_lm_sequences as (
    {% include 'answers/steps/context_sequences.sql' %}
)

select
    text_id as context_number,
    word,
    prob,
    log10_prob,
    matched_order,
    row_number() over (partition by text_id order by log10_prob desc, word asc) as rank
from (
    {% include 'answers/steps/distribution.sql' %}
) as distribution
qualify rank <= (select k from _lm_request)
order by context_number, rank;
