-- In:  labelled. Out: the documents that have the $label, for narrow_text.sql.
create or replace temporary table selected_documents as
select document_id from labelled
where label = $label
