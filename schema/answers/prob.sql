-- P(word | context): for one word, and for lists of words and contexts.
-- As in every macro, the first step only names the arguments. Further in, an argument that is
-- a column of the caller could be taken for a column of ours.
{% set steps %}
    _lm_contexts as (
        select
            _lm_id as text_id,
            _lm_context as context_text,
            {{ tokenizer }}.spelling(_lm_word) as asked_word
        from _lm_arguments
    ),

    _lm_sequences as (
        {% include 'answers/steps/context_sequences.sql' %}
    ),

    _lm_factors as (
        {% include 'answers/steps/factors.sql' %}
    )
{% endset %}

create or replace macro {{ storage }}.prob(_word, _context) as (
    with _lm_arguments as (
        select
            cast(0 as bigint) as _lm_id,
            cast(_word as varchar) as _lm_word,
            cast(_context as varchar) as _lm_context
        -- A window function as an argument would see one row at a time. Here it is an error.
        where true or _word is null or _context is null
    ),

    {{ steps }}

    select prob from _lm_factors
);

create or replace macro {{ storage }}.prob_many(_words, _contexts) as table
with _lm_arguments as (
    select
        generate_subscripts(_words, 1) as _lm_id,
        unnest(_words) as _lm_word,
        unnest(_contexts) as _lm_context
),

{{ steps }}

select
    contexts.asked_word as word,
    contexts.context_text as context,
    factors.prob,
    factors.log10_prob,
    factors.matched_order,
    factors.is_oov
from _lm_contexts as contexts
left join _lm_factors as factors on contexts.text_id = factors.text_id
order by contexts.text_id;
