-- In:  _lm_texts (text_id, passage, has_bos, has_eos).
-- Out: a row per factor of the chain rule. `history` is all that the model could have used, and
--      `context` the part of it that the answer came from.
with _lm_sequences as materialized (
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
    factors.text_id,
    row_number() over (partition by factors.text_id order by factors.sentence_id, factors.position)
        as position,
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
    factors.is_oov,
    words.ngram[:-2] as history
from (
    {% include 'answers/steps/factors.sql' %}
) as factors
inner join _lm_words as words
    on factors.sentence_id = words.sentence_id and factors.position = words.position
order by factors.sentence_id, factors.position
