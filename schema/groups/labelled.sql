-- In:  selected_origins, and the JSON $pointer of a field, or NULL for the source.
-- Out: a row per document with text, and its label, which is NULL if the field is blank.
--      A column of whole numbers with a gap has become 1.0 in pandas, and is still the label 1.
create or replace temporary table labelled as
select
    document_id,
    json_type(metadata, $pointer) in ('OBJECT', 'ARRAY') as is_nested,
    nullif(regexp_replace(
        trim(case when $pointer is null then source else json_extract_string(metadata, $pointer) end),
        '^(-?[0-9]+)\.0$',
        '\1'
    ), '') as label
from selected_origins
where sentences > 0
