-- In:  _lm_compared. A row that is the same may now stand elsewhere in its source.
update _lmdb.documents as documents
set source_row = compared.source_row
from _lm_compared as compared
where
    documents.document_id = compared.document_id
    and compared.is_same
    and documents.source_row <> compared.source_row
