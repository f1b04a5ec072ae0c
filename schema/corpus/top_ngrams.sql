-- In:  the selected text. Out: a row for each of its $top commonest n-grams. Unless $everything,
--      only those in which each word has a letter, a digit or an emoji, and none is a marker.
select * exclude (corpus, is_words)
from _lmdb.counts_of('_lmdb.tokens', 'selected_words', 'selected_origins', $n)
where $everything or is_words
order by count desc, context asc, word asc
limit $top
