-- Out: a row per claim about the tables of text, with the number of rows that break it.
with sentences as materialized (
    select
        corpus_id,
        document_id,
        sentence_id,
        count(*) - 2 as words,
        min(position) = 0
        and max(position) = count(*) - 1
        and sum(position) = count(*) * (count(*) - 1) // 2
        and bool_and((word_id = {{ BOS }}) = (position = 0))
        and min(case when word_id = {{ EOS }} then position end) = max(position) as is_whole
    from _lmdb.tokens
    group by all
),

sizes as (
    select
        corpus_id,
        document_id,
        count(*) as sentences,
        sum(words) as words
    from sentences
    group by all
),

used_words as materialized (
    select distinct
        corpus_id,
        word_id
    from _lmdb.tokens
)

select
    'sentences run from <s> to </s> without a gap' as claim,
    count(*) filter (where is_whole is not true) + count(*) - count(distinct sentence_id) as faults
from sentences
union all
select
    'documents have the sentences and words that they record' as claim,
    count(*) as faults
from _lmdb.documents as documents
full join sizes using (corpus_id, document_id)
where
    documents.sentences is distinct from coalesce(sizes.sentences, 0)
    or documents.words is distinct from coalesce(sizes.words, 0)
union all
select
    'documents have a source and a corpus' as claim,
    count(*) as faults
from _lmdb.documents as documents
left join _lmdb.sources as sources on documents.source_id = sources.source_id
left join _lmdb.corpora as corpora on documents.corpus_id = corpora.corpus_id
where sources.name is null or corpora.name is null
union all
select
    'tokens and vocabulary have the same words' as claim,
    count(*) as faults
from _lmdb.words as words
full join used_words
    on words.corpus_id = used_words.corpus_id and words.word_id = used_words.word_id
where words.word is null or (used_words.word_id is null and words.word_id > {{ UNK }})
union all
select
    'tokens have the forms that they name' as claim,
    count(*) as faults
from _lmdb.tokens as tokens
anti join _lmdb.forms using (corpus_id, form_id)
where tokens.form_id is not null
union all
select
    'words and their ids are unique' as claim,
    2 * count(*)
    - count(distinct row(corpus_id, word))
    - count(distinct row(corpus_id, word_id)) as faults
from _lmdb.words
