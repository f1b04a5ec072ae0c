-- sqlfluff:dialect:sparksql
-- In:  sentences (sentence_id, weight, words), with their markers.
-- Out: a row per token. A word is its own id until it is ranked.
select
    sentence_id,
    weight,
    position,
    word_id
from sentences
lateral view posexplode(words) tokens as position, word_id
