-- The places of n-grams, from which all counts are made.
-- In:  _tokens, _words and _documents (corpus, document_id, weight), by name.
-- Out: a row per token of those documents that ends an n-gram: corpus_id, corpus, document_id,
--      sentence_id, position, word_id, weight; its `context`, which is the n - 1 words before it;
--      and `is_context_words`. <s> and </s> count as words of an n-gram, but <s> never ends one.
--      A document of weight 0 has no rows.

-- Punctuation, the markers and <unk> are no words. A space among characters is one.
create or replace macro _lmdb.is_word(word_id, word) as
word_id > {{ UNK }} and regexp_matches(word, '[{{ WORDLIKE }}▁]');

create or replace macro _lmdb.flagged_words(_words) as table
select
    *,
    _lmdb.is_word(word_id, word) as is_word
from query_table(_words)
where _lmdb.has_no_collation();

-- For any n, and rows in any order. It sorts, so it is best given few tokens.
create or replace macro _lmdb.sorted_places(_tokens, _words, _documents, _n) as table
select
    tokens.corpus_id,
    documents.corpus,
    tokens.document_id,
    tokens.sentence_id,
    tokens.position,
    tokens.word_id,
    documents.weight,
    coalesce(string_agg(words.word, ' ') over earlier, '') as context,
    coalesce(bool_and(words.is_word) over earlier, true) as is_context_words
from query_table(_tokens) as tokens
inner join query_table(_documents) as documents on tokens.document_id = documents.document_id
inner join _lmdb.flagged_words(_words) as words
    on tokens.corpus_id = words.corpus_id and tokens.word_id = words.word_id
where documents.weight > 0
window earlier as (
    partition by tokens.sentence_id order by tokens.position asc
    rows between _n - 1 preceding and 1 preceding  -- noqa: PRS
)
qualify tokens.position >= greatest(_n - 1, 1);

-- For a short n-gram, the window reads the tokens as they are stored, and so needs no sort. SQL
-- does not promise that order, so each row checks it. A join could disturb it: _tokens must be the
-- whole table, and only _documents chooses among them.
-- streamed_ids leaves the context as ids, in prev_1 and prev_2.
{% for n in [1, 2, 3] %}
    create or replace macro _lmdb.streamed_ids_{{ n }}(_tokens, _documents) as table
    select
        tokens.*,
        documents.corpus,
        documents.weight
    from (
        select
            {% for column in context_key(n) %}
                case
                    when position < {{ loop.index }} then null
                    when lag(token_id, {{ loop.index }}) over () = token_id - {{ loop.index }}
                        then lag(word_id, {{ loop.index }}) over ()
                    else error(
                        'A copy has changed the order of the tokens in this store. '
                        || 'To sort them again, run: lmdb-sql compact STORE'
                    )
                end as {{ column }},
            {% endfor %}
            corpus_id,
            document_id,
            sentence_id,
            position,
            word_id
        from query_table(_tokens)
    ) as tokens
    inner join query_table(_documents) as documents on tokens.document_id = documents.document_id
    where documents.weight > 0;

    create or replace macro _lmdb.streamed_places_{{ n }}(_tokens, _words, _documents) as table
    select
        tokens.corpus_id,
        tokens.corpus,
        tokens.document_id,
        tokens.sentence_id,
        tokens.position,
        tokens.word_id,
        tokens.weight,
        {% for column in context_key(n) | reverse %}
            {{ "|| ' ' ||" if not loop.first }} {{ column }}.word
        {% else %}
            ''
        {% endfor %} as context,
        true
        {% for column in context_key(n) %}
            and {{ column }}.is_word
        {% endfor %} as is_context_words
    from _lmdb.streamed_ids_{{ n }}(_tokens, _documents) as tokens
    {% for column in context_key(n) %}
        inner join _lmdb.flagged_words(_words) as {{ column }}
            on
                tokens.corpus_id = {{ column }}.corpus_id
                and tokens.{{ column }} = {{ column }}.word_id
    {% endfor %}
    where tokens.word_id <> {{ BOS }};
{% endfor %}

-- Whichever of those suits _n. DuckDB drops the others while it plans the query.
create or replace macro _lmdb.ngram_places(_tokens, _words, _documents, _n) as table
{% for n in [1, 2, 3] %}
    select * from _lmdb.streamed_places_{{ n }}(_tokens, _words, _documents)
    where _n = {{ n }}
    union all
{% endfor %}
select * from _lmdb.sorted_places(_tokens, _words, _documents, _n)
where _n > 3;

-- Only the places after one _context, spelled as the column is. Just the sentences that have one of
-- its words are sorted. Ids go by first appearance, so the highest is probably that of the rarest.
create or replace macro _lmdb.places_after(_tokens, _words, _documents, _n, _context) as table
with _lm_wanted as materialized (
    select
        _lm_context,
        list_filter(string_split(_lm_context, ' '), lambda _lm_word: _lm_word <> '') as _lm_parts
    from (select cast(_context as varchar) as _lm_context) as given
    where case
        when _lm_context is null then false
        when len(_lm_parts) = _n - 1 then true
        else error(
            'The context must be n - 1 tokens with a space between them, as in the column context.'
        )
    end
),

_lm_rarest as (
    select
        words.corpus_id,
        max(words.word_id) as word_id
    from query_table(_words) as words
    -- Every sentence has the empty context.
    inner join (select unnest(_lm_parts || ['<s>']) as word from _lm_wanted) as parts
        on words.word = parts.word
    group by words.corpus_id
),

_lm_holders as (
    select distinct tokens.sentence_id
    from query_table(_tokens) as tokens
    inner join _lm_rarest as rarest
        on tokens.corpus_id = rarest.corpus_id and tokens.word_id = rarest.word_id
),

_lm_nearby as (
    select tokens.*
    from query_table(_tokens) as tokens
    inner join _lm_holders as holders on tokens.sentence_id = holders.sentence_id
)

select places.*
from _lmdb.sorted_places('_lm_nearby', _words, _documents, _n) as places
inner join _lm_wanted as wanted on places.context = wanted._lm_context;
