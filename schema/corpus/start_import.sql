-- A row per document and batch. A text file can span batches, so its size is summed at the end.
create or replace temporary table _lm_documents (
    source_id integer,
    document_id bigint,
    source_row bigint,
    metadata varchar,
    sentences bigint,
    words bigint
)
