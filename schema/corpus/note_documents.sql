-- Notes the documents of one batch, with the part of their size that lies in it.
insert into _lm_documents
with documents as (
    select distinct on (document_id)
        source_id,
        document_id,
        source_row,
        metadata
    from _lm_passages
),

sizes as (
    select
        document_id,
        count(*) as sentences,
        sum(len(word_ids)) as words
    from _lm_sentences
    group by document_id
)

select
    documents.*,
    coalesce(sizes.sentences, 0) as sentences,
    coalesce(sizes.words, 0) as words
from documents
left join sizes on documents.document_id = sizes.document_id
