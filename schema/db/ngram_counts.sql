-- In:  _tokens, the name of a relation (corpus, sentence_id, position, word), with the markers.
-- Out: a row per n-gram of _n words, with prob = count(context, word) / count(context).
--      <s> and </s> count as words of an n-gram, but <s> is never the one predicted.
create or replace macro _lmdb.ngram_counts(_tokens, _n) as table
with _lm_ngrams as (
    select
        tokens.corpus as name,
        word,
        case when _n = 1 then '' else string_agg(word, ' ') over (
            partition by sentence_id order by position asc
            rows between _n - 1 preceding and 1 preceding  -- noqa: PRS
        ) end as context
    from query_table(_tokens) as tokens
    where _lmdb.has_no_collation()
    qualify position >= greatest(_n - 1, 1)
)

select
    name as corpus,
    context,
    word,
    count(*) as count,
    cast(count(*) as double) / sum(count(*)) over (partition by name, context) as prob
from _lm_ngrams
group by name, context, word;

{% for name in ['unigram_counts', 'bigram_counts', 'trigram_counts'] %}
    create or replace view {{ main }}.{{ name }} as
    select * from _lmdb.ngram_counts('_lmdb.spelled_tokens', {{ loop.index }});

    comment on view {{ main }}.{{ name }} is
    'A row per {{ loop.index }}-gram, with its count and count(context, word) / count(context).';
{% endfor %}
