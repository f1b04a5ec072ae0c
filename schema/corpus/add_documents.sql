-- In:  _lm_documents, as note_documents.sql filled it; and $first, the first of their tokens.
-- Stores a row per document of an import.
insert into _lmdb.documents by name
select
    $corpus_id as corpus_id,
    documents.*,
    sums.words_hash,
    make_timestamp(epoch_us(now())) as imported_at
from (
    select
        source_id,
        document_id,
        source_row,
        coalesce(metadata, '{}') as metadata,
        weight,
        sum(sentences) as sentences,
        sum(words) as words
    from _lm_documents
    group by source_id, document_id, source_row, metadata, weight
) as documents
left join (
    select
        document_id,
        sum(hash(word_id * 4294967296 + position)) as words_hash
    from _lmdb.tokens
    where token_id >= $first
    group by document_id
) as sums on documents.document_id = sums.document_id
order by documents.document_id
