-- In:  _lm_tokens (document_id, sentence_id, sentence_start, token_id, word_id, form_id).
-- Appends a row per token, and per marker.
insert into _lmdb.tokens by name
select
    $corpus_id as corpus_id,
    *
from _lm_tokens
