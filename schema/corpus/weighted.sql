-- In:  _rows, the name of a relation with a column document_id.
-- Out: the same rows, each with the `weight` of its document. Most corpora have none but 1, and
--      then the join has nothing to look up.
create or replace macro _lmdb.weighted(_rows) as table
select
    given.*,
    coalesce(weights.weight, 1) as weight
from query_table(_rows) as given
left join (
    select
        documents.document_id,
        documents.weight
    from _lmdb.documents as documents
    where documents.weight <> 1
) as weights on given.document_id = weights.document_id;
