-- Adds one part's probability of each token of a batch of held-out text.
insert into held_out (part, batch, sentence_id, position, prob, is_oov)
with _lm_texts as (
    select
        *,
        true as has_bos,
        true as has_eos
    from _lm_batch
    where trim(passage) <> ''
),

_lm_sequences as (
    {% include 'answers/steps/text_sequences.sql' %}
)

select
    $part as part,
    $batch as batch,
    sentence_id,
    position,
    prob,
    is_oov
from (
    {% include 'answers/steps/factors.sql' %}
) as factors
