-- A row per source of a corpus. One without documents is the twin of another.
select
    sources.source_id,
    sources.name,
    sources.path,
    sources.path_from_store,
    sources.digest,
    sources.file_digest,
    sources.is_whole,
    sources.source_id in (select documents.source_id from _lmdb.documents as documents) as is_holder
from _lmdb.sources as sources
where sources.corpus_id = $corpus_id
order by sources.source_id
