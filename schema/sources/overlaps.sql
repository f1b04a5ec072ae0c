-- In:  an import whose documents are stored, and the tables of shared_rows.sql.
-- Out: a row per new source and other source that have rows, or documents with the same words, in
--      common without being copies. It is doubtful if the new one seems a version of the other.
with held as materialized (
    select
        known.source_id,
        documents.document_id,
        documents.words_hash
    from _lmdb.source_rows as known
    inner join _lmdb.documents as documents on known.document_id = documents.document_id
    inner join _lmdb.sources as sources on known.source_id = sources.source_id
    where sources.corpus_id = getvariable('corpus_id') and len(sources.places) > 0
),

sizes as (
    select
        source_id,
        count(*) as size
    from held
    group by source_id
),

firsts as (
    select
        words_hash,
        min(source_id) as other_id,
        arg_min(document_id, source_id) as first_id
    from held
    group by words_hash
),

repeated as (
    select
        held.source_id,
        firsts.other_id,
        count(distinct held.words_hash) as documents,
        count(*) filter (
            where _lmdb.row_id(own.metadata, coalesce(arrivals.id_column, other.id_column))
            = _lmdb.row_id(earlier.metadata, coalesce(arrivals.id_column, other.id_column))
        ) as with_same_id
    from held
    inner join _lm_matched as matched using (source_id, document_id)
    inner join firsts on held.words_hash = firsts.words_hash and held.source_id <> firsts.other_id
    inner join _lm_arrivals as arrivals on held.source_id = arrivals.source_id
    inner join _lmdb.sources as other on firsts.other_id = other.source_id
    inner join _lmdb.documents as own on held.document_id = own.document_id
    inner join _lmdb.documents as earlier on firsts.first_id = earlier.document_id
    where matched.is_first
    group by held.source_id, firsts.other_id
),

judged as (
    -- A few short texts may well be equal by chance, though hardly under the same ids.
    select
        repeated.source_id,
        repeated.other_id,
        repeated.documents,
        true as counts_twice,
        2 * greatest(with_same_id, case when documents >= 10 then documents end)
        >= least(own.size, other.size) as seems_a_version
    from repeated
    inner join sizes as own on repeated.source_id = own.source_id
    inner join sizes as other on repeated.other_id = other.source_id
    union all
    select
        source_id,
        other_id,
        agreeing as documents,
        false as counts_twice,
        true as seems_a_version
    from _lm_pairs
    where agreeing >= differing and differing > 0
)

select
    own.name,
    other.name as other,
    judged.documents,
    judged.counts_twice,
    len(own.folders) + len(other.folders) > 0 as involves_file,
    -- For a source that the corpus knows, that was settled when it first came.
    judged.seems_a_version and len(own.earlier_ids) = 0 as is_doubtful
from judged
inner join _lm_arrivals as own on judged.source_id = own.source_id
inner join _lmdb.sources as other on judged.other_id = other.source_id
where not list_contains(own.earlier_ids, judged.other_id)
order by judged.source_id, judged.other_id
