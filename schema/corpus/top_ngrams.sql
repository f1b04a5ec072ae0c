-- In:  the selected text. Out: a row for each of its $top commonest n-grams. Unless $everything,
--      only those in which each word has a letter, a digit or an emoji, and none is a marker.
with _lm_tokens as (
    select
        tokens.corpus_id as corpus,
        tokens.sentence_id,
        tokens.position,
        words.word
    from selected_tokens as tokens
    inner join selected_words as words on tokens.word_id = words.word_id
)

select * exclude (corpus)
from _lmdb.ngram_counts('_lm_tokens', $n)
where $everything or not regexp_matches(
    ' ' || ltrim(context || ' ', ' ') || word || ' ', ' (</?s>|<unk>|[^ {{ WORDLIKE }}▁]+) '
)
order by count desc, context asc, word asc
limit $top
