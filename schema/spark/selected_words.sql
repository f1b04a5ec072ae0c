-- In:  selected_tokens. Out: a row per different word, and one for <unk>.
select
    word_id,
    word_id as word
from (
    select word_id from selected_tokens
    union
    select '<unk>' as word_id
) as words
