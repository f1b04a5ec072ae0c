-- Adds the sentences of _lm_batch (text_id, passage) to asked_tokens. Blank texts have none.
insert into asked_tokens (sentence_id, position, word)
with _lm_texts as (
    select
        *,
        true as has_bos,
        true as has_eos
    from _lm_batch
)

select
    sentence_id,
    generate_subscripts(words, 1) - 1 as position,
    unnest(words) as word
from (
    {% include 'answers/steps/text_sequences.sql' %}
) as sequences
where len(words) > 2
