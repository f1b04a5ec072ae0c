-- In:  the selected text, and selected_groups. Out: the rows of top_ngrams.sql for each group.
with _lm_places as (
    select * from _lmdb.ngram_places('_lmdb.tokens', 'selected_words', 'selected_groups', $n)
    where corpus is not null
)

select
    corpus as value,
    * exclude (corpus, is_words)
from _lmdb.ngram_counts('_lm_places', 'selected_words')
where $everything or is_words
qualify
    row_number() over (partition by corpus order by count desc, context asc, word asc) <= $top
    or $top is null
order by try_cast(value as double) asc nulls last, value asc, count desc, context asc, word asc
