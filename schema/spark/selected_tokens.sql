-- sqlfluff:dialect:sparksql
-- In:  sentences (sentence_id, words), with their markers. A word is its own id until it is ranked.
select
    sentence_id,
    position,
    word_id
from sentences
lateral view posexplode(words) tokens as position, word_id
