-- In:  the tables of match_rows.sql. Stores the new sources and their rows.
insert into _lmdb.sources by name
select
    * exclude (original_id, earlier_ids, replaces, appends, is_unique),
    getvariable('corpus_id') as corpus_id
from _lm_arrivals;

insert into _lmdb.source_rows by name
select * exclude (place, row_id, turn, original_id, is_unchanged, is_added) from _lm_matched
where original_id = 0
order by place;

-- A copy has the documents of its original.
insert into _lmdb.source_rows
select original.* replace (arrivals.source_id as source_id, null as id_digest)
from _lm_arrivals as arrivals
inner join _lmdb.source_rows as original on arrivals.original_id = original.source_id;

-- A row that came again, or whose id did, now belongs to the new import of its source.
insert into _lm_dropped
select
    earlier_id,
    document_id
from _lm_earlier
where
    getvariable('id_column') is not null and (
        (source_id, id_digest) in (select (source_id, id_digest) from _lm_matched)
        or (source_id, document_id) in (select (source_id, document_id) from _lmdb.source_rows)
        or (is_removed and row_digest is null and appends)
    );
