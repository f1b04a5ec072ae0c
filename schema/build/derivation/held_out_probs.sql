-- In:  _lm_batch, of held-out texts. Out: a row per token, with one part's probability.
with _lm_sequences as (
    select * from {{ tokenizer }}.sequences('_lm_batch')
    where len(words) > 2
),

_lm_tokens as (select * from {{ storage }}.tokens('_lm_sequences'))

select
    $part as part,
    $batch as batch,
    sentence_id,
    position,
    prob,
    is_oov
from {{ storage }}.factors('_lm_tokens')
