-- The commonest n-grams of the selected text. Unless $everything, only those in which each word
-- has a letter, a digit or an emoji, and none is a marker.
with _lm_corpora as (
    select * from _lmdb.corpora
    where corpus_id = getvariable('corpus_id')
)

select
    context,
    word,
    count,
    prob
from (
    {% with tokens = 'selected_tokens', words = 'selected_words', order = n, length = n %}
        {% include 'views/ngram_counts.sql' %}
    {% endwith %}
) as ngrams
where $everything or not regexp_matches(
    ' ' || ltrim(context || ' ', ' ') || word || ' ', ' (</?s>|<unk>|[^ {{ WORDLIKE }}▁]+) '
)
order by count desc, context asc, word asc
limit $top
