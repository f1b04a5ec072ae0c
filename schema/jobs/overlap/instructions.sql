-- In:  _lm_items (item, sentences). Out: how many items have n-grams that are no evidence.
with item_words as materialized (
    select * from _lmdb.item_words('_lm_items', $exact, $are_characters)
),

item_tokens as materialized (select * from _lmdb.item_tokens('item_words'))

select count(distinct item) as items
from _lmdb.evidence('item_words', 'item_tokens', $n)
where not is_evidence
