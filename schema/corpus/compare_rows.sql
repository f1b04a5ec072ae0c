-- In:  _lm_arriving (place, row_id, row_digest, source_row), the rows of one input; the $sources
--      that came from it before; and the $pointer of the field with the id.
-- Out: a row for each arriving row and each document that has its id, if any has.
create or replace temporary table _lm_compared as
select
    arriving.place,
    arriving.source_row,
    known.document_id,
    coalesce(arriving.row_digest = known.row_digest, false) as is_same
from _lm_arriving as arriving
left join (
    select
        document_id,
        row_digest,
        _lmdb.label(metadata ->> $pointer) as row_id
    from _lmdb.documents
    where source_id in (select unnest(cast($sources as integer[])))
) as known on arriving.row_id = known.row_id
