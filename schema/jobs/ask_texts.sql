-- In:  _lm_batch, of texts. Adds a row per token to asked_tokens. Blank texts have none.
insert into asked_tokens (sentence_id, position, word)
select
    sentence_id,
    generate_subscripts(words, 1) - 1 as position,
    unnest(words) as word
from {{ tokenizer }}.sequences('_lm_batch')
where len(words) > 2
