-- The jobs on a corpus, for analysts. Each hands the corpus and its other arguments to the macro of
-- the same name in `_lmdb`, which Python calls too. The files beside this one say what a row is.

-- A text as sentences. Each tokenizer costs every call its patterns, so only those in use are here.
{% for kind in ['sentences', 'marked_sentences'] %}
    create or replace macro {{ anchor }}.{{ kind }}(_name, _text) as
    case (select tokenizer from {{ anchor }}.corpus(_name))
        {% for known in tokenizers %}
            when '{{ known.name }} {{ known.keep_case | lower }}'
                then {{ known.schema }}.{{ kind }}(cast(_text as varchar))
        {% endfor %}
        when '' then [['']]
        else error('SQL cannot run a sub-word tokenizer. Use Python or the command line.')
    end;
{% endfor %}

-- The tokens of a corpus within a slice (db/anchor.sql), and those outside it. Without a slice,
-- DuckDB drops the join while it plans the query.
{% for name, test in [('in', 'is not null'), ('outside', 'is null')] %}
    create or replace macro {{ anchor }}.tokens_{{ name }}(_name, _slice) as table
    select * from {{ anchor }}.tokens_of(_name)
    where _slice is null
    union all
    select tokens.*
    from {{ anchor }}.tokens_of(_name) as tokens
    left join {{ anchor }}.slice_of(_name, _slice) as listed
        on tokens.document_id = listed.document_id
    where _slice is not null and listed.document_id {{ test }};
{% endfor %}

create or replace macro {{ main }}.find(corpus, phrase, width := 5, slice := null) as table
with _lm_tokens as not materialized (select * from {{ anchor }}.tokens_in(corpus, slice)),
_lm_words as not materialized (select * from {{ anchor }}.words_of(corpus)),
_lm_documents as not materialized (select * from {{ anchor }}.origins_of(corpus))

select * from _lmdb.find(
    '_lm_tokens', '_lm_words', '_lm_documents',
    {{ anchor }}.marked_sentences(corpus, _lmdb.escaped(phrase)), width, 9223372036854775807
);

comment on macro table {{ main }}.find is
'A row per place where the phrase occurs, with the words around it. * stands for any one word.';

create or replace macro {{ main }}.next_unbounded(corpus, context, k := 10, slice := null) as table
with _lm_tokens as not materialized (select * from {{ anchor }}.tokens_in(corpus, slice)),
_lm_words as not materialized (select * from {{ anchor }}.words_of(corpus))

select * from _lmdb.next_unbounded(
    '_lm_tokens', '_lm_words', {{ anchor }}.marked_sentences(corpus, context), k, '', 1, 2147483647
)
where word is not null;

comment on macro table {{ main }}.next_unbounded is
'The k commonest words after the longest suffix of the context that occurs in the corpus.';

create or replace macro {{ main }}.overlap(
    corpus, table_name, text_column, n := 13, exact := false, slice := null
) as table
with _lm_rows as materialized (select * from _lmdb.numbered_rows(table_name, [''], '')),

_lm_corpus as materialized (
    select starts_with(tokenizer, 'chars ') as has_characters from {{ anchor }}.corpus(corpus)
),

_lm_items as materialized (
    select
        _lm_row as item,
        cast(_lm_text as varchar) as passage,
        {{ anchor }}.sentences(corpus, _lm_compared) as sentences
    from (
        select
            *,
            case when exact then _lm_text else _lmdb.unescaped(_lm_text) end as _lm_compared
        from _lmdb.text_column('_lm_rows', text_column)
    ) as decoded
),

_lm_others as (
    select columns(lambda _lm_name: lower(_lm_name) <> lower(text_column)) from _lm_rows
),

_lm_tokens as not materialized (select * from {{ anchor }}.tokens_in(corpus, slice)),
_lm_words as not materialized (select * from {{ anchor }}.words_of(corpus)),
_lm_documents as not materialized (select * from {{ anchor }}.origins_of(corpus))

select
    items.item,
    items.passage as text,
    job.* exclude (item),
    others.* exclude (_lm_row)
from _lmdb.overlap_{{ seed }}(
    '_lm_tokens', '_lm_words', '_lm_documents', '_lm_items',
    n, exact, (select has_characters from _lm_corpus)
) as job
inner join _lm_others as others on job.item = others._lm_row
inner join _lm_items as items on job.item = items.item
order by items.item asc;

comment on macro table {{ main }}.overlap is
'A row per row of the table: the share of its n-grams that the corpus has, and its longest match.';

create or replace macro {{ main }}.collocations(
    corpus, min_count := 5, everything := false, slice := null
) as table
with _lm_tokens as not materialized (select * from {{ anchor }}.tokens_in(corpus, slice)),
_lm_words as not materialized (select * from {{ anchor }}.words_of(corpus))

select * from _lmdb.collocations('_lm_tokens', '_lm_words', min_count, everything);

comment on macro table {{ main }}.collocations is
'Pairs of words that stand together more often than by chance, with PMI and log-likelihood.';

create or replace macro {{ main }}.keywords(
    corpus, against, min_count := 5, everything := false, slice := null
) as table
with _lm_tokens as not materialized (select * from {{ anchor }}.tokens_in(corpus, slice)),
_lm_words as not materialized (select * from {{ anchor }}.words_of(corpus)),
_lm_other_tokens as not materialized (select * from {{ anchor }}.tokens_outside(against, slice)),
_lm_other_words as not materialized (select * from {{ anchor }}.words_of(against))

select * from _lmdb.keywords(
    '_lm_tokens', '_lm_words', '_lm_other_tokens', '_lm_other_words',
    case (select tokenizer from {{ anchor }}.corpus(corpus))
        when (select tokenizer from {{ anchor }}.corpus(against)) then min_count
        else error('The corpora have different tokenizers, so their words cannot be compared.')
    end,
    everything
);

comment on macro table {{ main }}.keywords is
'Words that are commoner in one corpus than in another, with log ratio and log-likelihood.';

create or replace macro {{ main }}.trend(corpus, phrases, field, slice := null) as table
with _lm_phrases as (
    select
        *,
        {{ anchor }}.marked_sentences(corpus, _lmdb.escaped(_lm_phrase)) as sentences
    from unnest(cast(phrases as varchar[])) with ordinality as given (_lm_phrase, phrase_id)
),

_lm_tokens as not materialized (select * from {{ anchor }}.tokens_in(corpus, slice)),
_lm_words as not materialized (select * from {{ anchor }}.words_of(corpus)),
_lm_documents as not materialized (select * from {{ anchor }}.slice_of(corpus, slice)),
_lm_groups as (select * from _lmdb.with_field('_lm_documents', field))

select * from _lmdb.trend('_lm_tokens', '_lm_words', '_lm_groups', '_lm_phrases');

comment on macro table {{ main }}.trend is
'How often each of a list of phrases occurs per million tokens, by a field of the metadata.';
