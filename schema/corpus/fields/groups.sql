-- In:  selected_origins, and _lm_cells (document_id, value).
-- Out: a row per selected document that counts, with the `value` of its group, or NULL if it has
--      none. That is also its `corpus`, by which db/ngram_counts.sql keeps counts apart.
create or replace temporary table selected_groups as
select
    *,
    value as corpus
from (
    select
        origins.document_id,
        origins.words,
        origins.weight,
        case when trim(cells.value) <> '' then {{ value }} end as value
    from selected_origins as origins
    inner join _lm_cells as cells on origins.document_id = cells.document_id
    where origins.weight > 0
) as valued
