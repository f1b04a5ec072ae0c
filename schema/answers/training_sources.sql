-- In:  the name of a $model. Out: a row per file that its corpus had when it was trained.
select
    sources.digest,
    sources.file_digest
from _lmdb.sources as sources
inner join _lmdb.corpora as corpora on sources.corpus_id = corpora.corpus_id
inner join _lmdb.models as models on corpora.name = models.corpus
where
    models.name = $model and imported_at <= created_at
    and coalesce(sources.digest, sources.file_digest) is not null
