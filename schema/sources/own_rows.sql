-- In:  _lm_arrivals and _lm_staged, the sources of an import and their rows; and the variables
--      corpus_id and appends.
-- Out: _lm_earlier, the rows that those sources had; and _lm_arriving, the new rows, each with the
--      document that it has there, if any.

-- Format 0002 kept the case of the header in a row's digest.
update _lmdb.source_rows set row_digest = staged.row_digest
from _lm_staged as staged
where source_rows.row_digest = staged.cased_digest;

-- Rows that came without `id_column` have their ids among their cells.
create temporary table _lm_earlier as
select
    arrivals.source_id,
    known.source_id as earlier_id,
    known.document_id,
    known.row_digest,
    documents.document_id is null as is_removed,
    coalesce(
        known.id_digest, md5_number(_lmdb.row_id(documents.metadata, arrivals.id_column))
    ) as id_digest
from (
    select
        *,
        unnest(earlier_ids) as earlier_id
    from _lm_arrivals
) as arrivals
inner join _lmdb.source_rows as known on arrivals.earlier_id = known.source_id
left join _lmdb.documents as documents on known.document_id = documents.document_id;

create temporary table _lm_arriving as
with arriving as (
    -- Equal rows of one table are told apart by their turn.
    select
        staged.* exclude (row_id, cased_digest),
        md5_number(staged.row_id) as id_digest,
        row_number() over (partition by source_id, row_digest order by place) as turn,
        arrivals.replaces,
        arrivals.original_id is not null as is_copy
    from _lm_staged as staged
    inner join _lm_arrivals as arrivals using (source_id)
),

-- Without ids, an input that replaces nothing is added whole, less what was removed.
own as (
    select distinct
        source_id,
        row_digest,
        document_id as own_id,
        dense_rank() over (partition by source_id, row_digest order by document_id) as turn
    from _lm_earlier
    inner join _lm_arrivals using (source_id)
    where case when replaces then not is_removed else is_removed or id_column is not null end
)

select * from arriving
left join own using (source_id, row_digest, turn);
