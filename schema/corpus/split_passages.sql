-- In:  _lm_passages (document_id, text, …), one batch of an import.
-- Out: a row per sentence. There is no join and no grouping, so they stay in reading order.
select
    document_id,
    {% if counts_blank_lines %}
        coalesce({{ tokenizer }}.sentences(text)[1], []) as words
    {% else %}
        unnest({{ tokenizer }}.sentences(text)) as words
    {% endif %}
from _lm_passages
