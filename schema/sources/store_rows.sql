-- In:  the tables of shared_rows.sql. Stores the new sources and their rows.
insert into _lmdb.sources by name
select
    * exclude (original_id, earlier_ids, replaces, is_unique),
    getvariable('corpus_id') as corpus_id
from _lm_arrivals;

insert into _lmdb.source_rows
select
    source_id,
    document_id,
    source_row,
    id_digest,
    row_digest
from _lm_matched
where not is_copy
order by place;

-- A copy has the documents of its original, under its own numbers and ids.
insert into _lmdb.source_rows
select
    copied.copy_id,
    copied.document_id,
    coalesce(matched.source_row, copied.source_row) as source_row,
    matched.id_digest,
    copied.row_digest
from (
    select
        original.*,
        arrivals.source_id as copy_id,
        row_number() over (partition by copy_id, row_digest order by document_id) as turn
    from _lm_arrivals as arrivals
    inner join _lmdb.source_rows as original on arrivals.original_id = original.source_id
) as copied
left join _lm_matched as matched
    on copied.copy_id = matched.source_id
    and copied.row_digest = matched.row_digest
    and copied.turn = matched.turn;

-- A row that came again, or whose id did, now belongs to the new import of its source.
create temporary table _lm_superseded as
select
    earlier.earlier_id,
    earlier.document_id
from _lm_earlier as earlier
inner join _lm_arrivals as arrivals on earlier.source_id = arrivals.source_id
where
    arrivals.id_column is not null
    and (
        exists (
            select 1 from _lm_matched as matched
            where matched.source_id = earlier.source_id and matched.id_digest = earlier.id_digest
        )
        or exists (
            select 1 from _lmdb.source_rows as known
            where known.source_id = earlier.source_id and known.document_id = earlier.document_id
        )
        or (earlier.is_removed and earlier.row_digest is null and getvariable('appends'))
    );

delete from _lmdb.source_rows using _lm_superseded as superseded
where
    source_rows.source_id = superseded.earlier_id
    and source_rows.document_id = superseded.document_id;

update _lmdb.sources set file_digest = null, text_digest = null, rows_digest = null
where source_id in (select superseded.earlier_id from _lm_superseded as superseded);
