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

-- In:  _tokens, _words and _documents, as for ngram_places.sql. Out: those rows, for trigrams.
-- The window runs on one thread, and so does all up to the grouping. So this groups by ids, and
-- spells each context once, afterwards.
create or replace macro _lmdb.trigram_counts(_tokens, _words, _documents) as table
with _lm_grouped as materialized (
    select
        corpus_id,
        prev_2,
        prev_1,
        word_id,
        cast(sum(weight) as bigint) as count
    from _lmdb.streamed_ids_3(_tokens, _documents)
    where prev_2 is not null
    group by all
),

_lm_contexts as (
    select
        totals.*,
        first_words.word || ' ' || second_words.word as context,
        first_words.is_word and second_words.is_word as is_context_words
    from (
        select
            corpus_id,
            prev_2,
            prev_1,
            cast(sum(count) as bigint) as total
        from _lm_grouped
        group by all
    ) as totals
    inner join _lmdb.flagged_words(_words) as first_words
        on totals.corpus_id = first_words.corpus_id and totals.prev_2 = first_words.word_id
    inner join _lmdb.flagged_words(_words) as second_words
        on totals.corpus_id = second_words.corpus_id and totals.prev_1 = second_words.word_id
)

select
    corpora.name as corpus,
    contexts.context,
    words.word,
    grouped.count,
    cast(grouped.count as double) / contexts.total as prob,
    contexts.is_context_words and words.is_word as is_words
from _lm_grouped as grouped
inner join _lm_contexts as contexts using (corpus_id, prev_2, prev_1)
inner join _lmdb.flagged_words(_words) as words
    on grouped.corpus_id = words.corpus_id and grouped.word_id = words.word_id
inner join _lmdb.corpora as corpora on grouped.corpus_id = corpora.corpus_id;

-- In:  the same, and any _n. DuckDB drops the other branch while it plans the query.
create or replace macro _lmdb.counts_of(_tokens, _words, _documents, _n) as table
with _lm_places as not materialized (
    select * from _lmdb.ngram_places(_tokens, _words, _documents, _n)
    where _n <> 3
)

select * from _lmdb.ngram_counts('_lm_places', _words)
union all
select * from _lmdb.trigram_counts(_tokens, _words, _documents)
where _n = 3;

{% for name in ['unigram_counts', 'bigram_counts', 'trigram_counts'] %}
    create or replace view {{ main }}.{{ name }} as
    select * exclude (is_words)
    from _lmdb.counts_of('_lmdb.tokens', '_lmdb.words', '_lmdb.origins', {{ loop.index }});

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
