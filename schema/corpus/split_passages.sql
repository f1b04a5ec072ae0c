-- In:  _lm_passages (document_id, text, …), one batch of an import.
-- Out: a row per sentence. There is no join and no grouping, so they stay in reading order.
select
    document_id,
    unnest(case
        when {{ counts_blank_lines }} then [coalesce({{ tokenizer }}.sentences(text)[1], [])]
        else {{ tokenizer }}.sentences(text)
    end) as words
from _lm_passages
