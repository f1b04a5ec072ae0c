-- In:  the selected text. Out: a row for each of its $top commonest n-grams. Unless $everything,
--      only those in which each word has a letter, a digit or an emoji, and none is a marker.
with _lm_places as (
    select * from _lmdb.ngram_places('_lmdb.tokens', 'selected_words', 'selected_origins', $n)
)

select * exclude (corpus, is_words)
from _lmdb.ngram_counts('_lm_places', 'selected_words')
where $everything or is_words
order by count desc, context asc, word asc
limit $top
