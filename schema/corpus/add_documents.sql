-- In:  _lm_documents, as note_documents.sql filled it. Stores a row per document of an import.
insert into _lmdb.documents by name
select
    $corpus_id as corpus_id,
    source_id,
    document_id,
    source_row,
    row_digest,
    coalesce(metadata, '{}') as metadata,
    sum(sentences) as sentences,
    sum(words) as words
from _lm_documents
group by source_id, document_id, source_row, row_digest, metadata
order by document_id
