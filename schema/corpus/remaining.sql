-- In:  _lm_kept (document_id, source, source_row), the documents that a removal would leave.
-- Out: their rows of _lmdb.origins, as they will be.
create temporary table _lm_remaining as
select origins.* replace (kept.source as source, kept.source_row as source_row)
from _lmdb.origins as origins
inner join _lm_kept as kept on origins.document_id = kept.document_id
