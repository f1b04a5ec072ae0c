-- The chain rule factor by factor. `context` is the part of the context that the answer came from.
create or replace macro {{ storage }}.explain(_text, _bos, _eos) as table
with _lm_arguments as (
    select
        cast(_text as varchar) as _lm_text,
        cast(_bos as boolean) as _lm_bos,
        cast(_eos as boolean) as _lm_eos
),

_lm_texts as (
    select
        cast(0 as bigint) as text_id,
        _lm_text as passage,
        _lm_bos as has_bos,
        _lm_eos as has_eos
    from _lm_arguments
),

_lm_sequences as materialized (
    {% include 'answers/steps/text_sequences.sql' %}
),

_lm_words as (
    select
        *,
        list(word) over (
            partition by sentence_id order by position
            rows between {{ order - 1 }} preceding and current row
        ) as ngram
    from (
        select
            sentence_id,
            generate_subscripts(words, 1) - 1 as position,
            unnest(words) as word
        from _lm_sequences
    ) as words
)

select
    row_number() over (order by factors.sentence_id, factors.position) as position,
    words.word,
    -- A model that never backs off uses all of the context, also where it finds nothing.
    {% set first_used = 'factors.n - factors.matched_order + 1' if smoother.backs_off else 1 %}
    coalesce(array_to_string(
        words.ngram[{{ first_used }}:factors.n - 1],
        ' '
    ), '') as context,
    factors.prob,
    factors.log10_prob,
    0 - factors.log10_prob / log10(2) as surprisal_bits,
    factors.matched_order,
    factors.is_oov
from (
    {% include 'answers/steps/factors.sql' %}
) as factors
inner join _lm_words as words
    on factors.sentence_id = words.sentence_id and factors.position = words.position
order by factors.sentence_id, factors.position;
