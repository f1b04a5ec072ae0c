-- In:  _lm_batch, of texts. Out: a row per token. Blank texts have none.
select
    sentence_id,
    generate_subscripts(words, 1) - 1 as position,
    1 as weight,
    unnest(words) as word
from {{ tokenizer }}.sequences('_lm_batch')
where len(words) > 2
