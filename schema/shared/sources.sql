-- A row per document, with where it came from.
select
    documents.*,
    sources.name as source
from _lmdb.documents as documents
inner join _lmdb.sources as sources on documents.source_id = sources.source_id
