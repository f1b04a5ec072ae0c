-- In:  _lm_sentences (document_id, sentence_id, sentence_start, word_ids, form_ids).
-- Appends a row per token, and per marker.
insert into _lmdb.tokens by name
select
    $corpus_id as corpus_id,
    document_id,
    sentence_id,
    sentence_start,
    unnest(range(sentence_start, sentence_start + len(word_ids) + 2)) as token_id,
    unnest([{{ BOS }}] || word_ids || [{{ EOS }}]) as word_id,
    unnest([null] || form_ids) as form_id
from _lm_sentences
