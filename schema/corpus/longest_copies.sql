-- In:  the selected text, and $sentences, each a list of tokens.
-- Out: a row per sentence, in order, with the most of its tokens in a row that the text has.
with _lm_items as (
    select
        item,
        [words] as sentences
    from unnest(cast($sentences as varchar[][])) with ordinality as given (words, item)
)

select longest_match
from _lmdb.overlap_{{ seed }}(
    'selected_tokens', 'selected_words', 'selected_origins', '_lm_items', 1, true, false
)
order by item
