-- In:  _places, as ngram_places.sql gives them, and _words, by name.
-- Out: a row per place, with its n-gram spelled. `is_words` says that each token of it is a word.
create or replace macro _lmdb.ngram_occurrences(_places, _words) as table
select
    places.document_id,
    places.sentence_id,
    places.position,
    concat_ws(' ', nullif(places.context, ''), words.word) as phrase,
    places.context,
    words.word,
    places.weight,
    places.is_context_words and words.is_word as is_words
from query_table(_places) as places
inner join _lmdb.flagged_words(_words) as words
    on places.corpus_id = words.corpus_id and places.word_id = words.word_id;

-- In:  the same. Out: a row per n-gram, with prob = count(context, word) / count(context).
-- The groups are by the names of corpus and context, so that a filter on either comes before them.
create or replace macro _lmdb.ngram_counts(_places, _words) as table
select
    counts.corpus,
    counts.context,
    words.word,
    counts.count,
    counts.prob,
    counts.is_context_words and words.is_word as is_words
from (
    select
        *,
        cast(count as double) / sum(count) over (partition by context, corpus) as prob
    from (
        select
            min(corpus_id) as corpus_id,
            corpus,
            context,
            word_id,
            cast(sum(weight) as bigint) as count,
            bool_and(is_context_words) as is_context_words
        from query_table(_places)
        group by corpus, context, word_id
    ) as grouped
) as counts
inner join _lmdb.flagged_words(_words) as words
    on counts.corpus_id = words.corpus_id and counts.word_id = words.word_id;

{% for name in ['unigram_counts', 'bigram_counts', 'trigram_counts'] %}
    create or replace view {{ main }}.{{ name }} as
    with _lm_places as (
        select *
        from _lmdb.streamed_places_{{ loop.index }}('_lmdb.tokens', '_lmdb.words', '_lmdb.origins')
    )

    select * exclude (is_words) from _lmdb.ngram_counts('_lm_places', '_lmdb.words');

    comment on view {{ main }}.{{ name }} is
    'A row per {{ loop.index }}-gram, with its count and count(context, word) / count(context).';
{% endfor %}

create or replace view {{ main }}.vocabulary as
select
    corpus,
    word,
    count
from main.unigram_counts
where word <> '</s>';

comment on view {{ main }}.vocabulary is 'A row per different word of a corpus, with its count.';
