-- In:  _lm_passages (document_id, text, …), one batch of an import.
-- Out: a row per sentence, in reading order, with its words between the markers.
-- There is no join and no grouping here, so DuckDB keeps the order of the rows.
with passages as (
    select
        document_id,
        {{ tokenizer }}.sentences(text) as sentences
    from _lm_passages
),

sentences as (
    select
        document_id,
        unnest(sentences) as words
    from passages
)

select
    document_id,
    ['<s>'] || words || ['</s>'] as words
from sentences
