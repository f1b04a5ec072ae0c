-- Deals the text into $folds folds, by a hash of content: copies share a fold, and the order of
-- the text changes nothing. What is dealt is a sentence or, if $by_document, a row of a table.
-- Out: a row per sentence, with the first sentence of what it was dealt with.
create temporary table folds as
with sentences as (select * from _lmdb.sentence_codes('selected_tokens', 'selected_words'))

select
    sentences.document_id,
    sentences.sentence_id,
    $by_document and sources.source_row is not null as is_document,
    min(sentences.sentence_id) over unit as unit_id,
    cast(abs(md5_number(cast(sum(sentences.code) over unit as varchar)) % $folds) as integer)
        as fold
from sentences
inner join selected_origins as sources on sentences.document_id = sources.document_id
window unit as (
    partition by sentences.document_id, case when not is_document then sentences.sentence_id end
)
