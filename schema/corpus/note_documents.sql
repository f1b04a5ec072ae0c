-- In:  _lm_passages and _lm_sentences (document_id, words), one batch of an import.
-- Out: a row per document, with the part of its size that lies in the batch.
with documents as (
    select distinct on (document_id)
        source_id,
        document_id,
        source_row,
        metadata,
        weight
    from _lm_passages
),

sizes as (
    select
        document_id,
        count(*) as sentences,
        sum(words) as words
    from _lm_sentences
    group by document_id
)

select
    documents.*,
    coalesce(sizes.sentences, 0) as sentences,
    coalesce(sizes.words, 0) as words
from documents
left join sizes on documents.document_id = sizes.document_id
