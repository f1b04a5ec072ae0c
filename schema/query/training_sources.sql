-- In:  the name of a $model. Out: a row per file that its corpus had when it was trained.
select distinct
    sources.text_digest,
    sources.file_digest
from _lmdb.sources as sources
inner join _lmdb.source_rows as source_rows on sources.source_id = source_rows.source_id
inner join _lmdb.documents as documents on source_rows.document_id = documents.document_id
inner join _lmdb.corpora as corpora on sources.corpus_id = corpora.corpus_id
inner join _lmdb.models as models on corpora.name = models.corpus
where models.name = $model and documents.imported_at <= models.created_at
