-- In:  _lm_batch, of texts. Out: a row per token. Blank texts have none.
select
    sentence_id,
    generate_subscripts(words, 1) - 1 as position,
    unnest(words) as word
from {{ tokenizer }}.sequences('_lm_batch')
where len(words) > 2
