-- In:  _lm_arrivals and _lm_staged, the sources of an import and their rows.
-- Out: _lm_earlier, the rows that those sources had; and _lm_matched, each new row's document.
create temporary table _lm_earlier as
select
    arrivals.*,
    known.* exclude (source_id, id_digest),
    documents.weight,
    documents.document_id is null as is_removed,
    -- Rows that came without `id_column` have their ids among their cells.
    coalesce(
        known.id_digest, md5_number(_lmdb.row_id(documents.metadata, getvariable('id_column')))
    ) as id_digest
from (
    select
        columns('^(source_id|replaces|appends|is_unique)$'),
        unnest(earlier_ids) as earlier_id
    from _lm_arrivals
) as arrivals
inner join _lmdb.source_rows as known on arrivals.earlier_id = known.source_id
left join _lmdb.documents as documents on known.document_id = documents.document_id;

-- Equal rows of one table are told apart by their turn.
create temporary table _lm_matched as
with arriving as (
    select
        staged.* exclude (row_digest, metadata),
        original_id,
        coalesce(row_digest, unhex(cast(text_digest as varchar))) as row_digest,
        _lmdb.row_id(metadata, getvariable('id_column')) as row_id,
        md5_number(row_id) as id_digest,
        row_number() over (partition by source_id, row_digest order by place) as turn
    from _lm_staged as staged
    inner join _lm_arrivals using (source_id)
),

-- Without ids, an input that replaces nothing is added whole, less what was removed.
own as (
    select distinct on (source_id, document_id)
        *,
        dense_rank() over (partition by source_id, row_digest order by document_id) as turn
    from _lm_earlier
    where case when replaces then not is_removed else is_removed or id_digest is not null end
)

select
    arriving.* exclude (weight),
    -- Another weight makes a row a changed one, but does not bring a removed one back.
    coalesce(own.is_removed or own.weight = arriving.weight, false) as is_unchanged,
    not is_unchanged and arriving.original_id = 0 as is_added,
    coalesce(
        case when is_unchanged then own.document_id end,
        (select coalesce(max(known.document_id), 0) from _lmdb.source_rows as known)
        + count(case when is_added then 1 end) over (order by arriving.place)
    ) as document_id
from arriving
left join own using (source_id, row_digest, turn);
