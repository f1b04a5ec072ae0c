-- What a store holds, for analysts.

create or replace view {{ main }}.corpora as
select
    corpora.name,
    corpora.tokenizer,
    corpora.keep_case,
    coalesce(sizes.documents, 0) as documents,
    coalesce(sizes.sentences, 0) as sentences,
    coalesce(sizes.words, 0) as words
from _lmdb.corpora as corpora
left join (
    select
        corpus_id,
        cast(sum(weight) as bigint) as documents,
        cast(sum(sentences * weight) as bigint) as sentences,
        cast(sum(words * weight) as bigint) as words
    from _lmdb.documents
    group by corpus_id
) as sizes on corpora.corpus_id = sizes.corpus_id
order by corpora.name collate "binary" asc;

comment on view {{ main }}.corpora is 'A row per corpus, with its tokenizer and its size.';

-- A value as a label or an id; NULL if it is blank. A column of whole numbers with a gap has become
-- 1.0 in pandas, and that is still 1.
create or replace macro _lmdb.label(given) as nullif(regexp_replace(
    regexp_replace(_lmdb.composed(cast(given as varchar)), '^[\s\p{Z}]+|[\s\p{Z}]+$', '', 'g'),
    '^(-?[0-9]+)\.0$',
    '\1'
), '');

-- A field of a document, in any case unless it has one in just that case.
create or replace macro _lmdb.field(metadata, name) as list_transform(
    [cast(cast(metadata as json) as map (varchar, varchar))],
    lambda cells: case
        when map_contains(cells, name) then cells[name]
        else cells[list_filter(map_keys(cells), lambda key: lower(key) = lower(name))[1]]
    end
)[1];

-- The id of a row. An instant is the same in every zone. Format 0002 stored the address of some
-- drivers' bytes, which is no id.
create or replace macro _lmdb.row_id(metadata, name) as list_transform(
    [case when name is not null then _lmdb.label(_lmdb.field(metadata, name)) end],
    lambda id: case
        when starts_with(id, '<memory at 0x') then null
        when regexp_full_match(id, '[0-9-]{10}[T ][0-9:.]+(Z|[+-][0-9:]+)')
            then coalesce(epoch_us(try_cast(id as timestamptz)) || ' µs UTC', id)
        else id
    end
)[1];

-- A row per document, with where it came from.
create or replace view _lmdb.origins as
select
    documents.corpus_id,
    corpora.name as corpus,
    documents.document_id,
    sources.name as source,
    documents.source_row,
    documents.metadata,
    documents.sentences,
    documents.words,
    documents.imported_at,
    documents.weight
from _lmdb.documents as documents
inner join _lmdb.sources as sources on documents.source_id = sources.source_id
inner join _lmdb.corpora as corpora on documents.corpus_id = corpora.corpus_id;

create or replace view {{ main }}.documents as
select * exclude (corpus_id) from _lmdb.origins;

comment on view {{ main }}.documents is
'A row per document: a text file, a row of a table or a Python string.';

create or replace view {{ main }}.tokens as
select
    corpora.name as corpus,
    tokens.document_id,
    tokens.sentence_id,
    tokens.position,
    words.word
from _lmdb.tokens as tokens
inner join _lmdb.corpora as corpora on tokens.corpus_id = corpora.corpus_id
inner join _lmdb.words as words
    on tokens.corpus_id = words.corpus_id and tokens.word_id = words.word_id
where tokens.word_id not in ({{ BOS }}, {{ EOS }});

comment on view {{ main }}.tokens is
'A row per word of the text, without <s> and </s>. Positions start at 1 in each sentence.';

create or replace view {{ main }}.sentences as
select
    corpus,
    document_id,
    sentence_id,
    case
        when tokenizer = 'chars' then replace(replace(forms, ' ', ''), '▁', ' ')
        else _lmdb.as_text(forms)
    end as text
from (
    select
        corpora.name as corpus,
        corpora.tokenizer,
        tokens.document_id,
        tokens.sentence_id,
        string_agg(tokens.form, '' order by tokens.position asc) as forms
    from _lmdb.written('_lmdb.tokens') as tokens
    inner join _lmdb.corpora as corpora on tokens.corpus_id = corpora.corpus_id
    where tokens.word_id not in ({{ BOS }}, {{ EOS }})
    group by corpora.name, corpora.tokenizer, tokens.document_id, tokens.sentence_id
) as joined;

comment on view {{ main }}.sentences is 'A row per sentence of the text, as it was written.';

-- A model is stale if a corpus behind it has changed or is gone. Only a change calls for a refresh.
create or replace view _lmdb.model_states as
select
    models.*,
    not list_has_all(
        corpora.revisions,
        list_transform(models.corpus_revisions, lambda behind: behind['revision'])
    ) as is_stale,
    len(list_filter(
        models.corpus_revisions,
        lambda behind: coalesce(list_contains(corpora.names, lower(behind['corpus'])), true)
        and not list_contains(corpora.revisions, behind['revision'])
    )) > 0 as needs_refresh
from _lmdb.models as models
cross join (
    select
        coalesce(list(lower(name)), []) as names,
        coalesce(list(revision) || list(names_revision), []) as revisions
    from _lmdb.corpora
) as corpora;

create or replace view {{ main }}.models as
select
    name,
    corpus,
    max_order as "order",
    smoothing,
    tokenizer,
    keep_case,
    options,
    ngrams,
    discounts,
    fallback_orders,
    created_at,
    is_stale
from _lmdb.model_states
order by name collate "binary" asc;

comment on view {{ main }}.models is
'A row per model, whose macros are in the schema lm_<name>. It is stale if its corpus has changed.';
