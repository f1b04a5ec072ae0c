-- In: _lm_sentences (document_id, sentence_id, sentence_start, word_ids). Appends a row per token.
insert into _lmdb.tokens (corpus_id, document_id, sentence_id, sentence_start, token_id, word_id)
select
    $corpus_id as corpus_id,
    document_id,
    sentence_id,
    sentence_start,
    unnest(range(sentence_start, sentence_start + len(word_ids) + 2)) as token_id,
    unnest([{{ BOS }}] || word_ids || [{{ EOS }}]) as word_id
from _lm_sentences
