-- In:  selected_origins, and the JSON $pointer of a field, or NULL for the source.
-- Out: a row per document with text, and its label, which is NULL if the field is blank.
create or replace temporary table labelled as
select
    document_id,
    source,
    source_row,
    weight,
    json_type(metadata, $pointer) in ('OBJECT', 'ARRAY') as is_nested,
    _lmdb.label(case when $pointer is null then source else (metadata ->> $pointer) end) as label
from selected_origins
where sentences > 0
