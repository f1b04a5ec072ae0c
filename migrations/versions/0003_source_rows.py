"""Sources list their rows, paths become digests, and models name the corpora behind them."""

from alembic import op

revision = "0003"
down_revision = "0002"

MODELS = """
-- Drawn anew when a document's source gets another name, which only some models depend on.
alter table _lmdb.corpora rename to old_corpora;
create table _lmdb.corpora (
    corpus_id integer not null,
    name varchar not null,
    tokenizer varchar not null,
    keep_case boolean not null,
    tokenizer_digest varchar,
    revision uuid not null,
    names_revision uuid not null
);
insert into _lmdb.corpora select *, uuid() from _lmdb.old_corpora;

alter table _lmdb.models rename to old_models;
create table _lmdb.models (
    name varchar not null,
    storage varchar not null,
    corpus varchar,
    -- Of every corpus behind the model. That of a stale mix of an older format has no name.
    corpus_revisions struct(corpus varchar, revision uuid)[] not null,
    tokenizer varchar not null,
    keep_case boolean not null,
    tokenizer_digest varchar,
    max_order integer not null,
    smoothing varchar not null,
    options json not null,
    ngrams bigint[] not null,
    discounts double[][],
    fallback_orders integer[] not null,
    created_at timestamp not null,
    is_trie boolean not null,
    -- Its size as a model file. NULL for an external model of an older format.
    file_bytes bigint
);
insert into _lmdb.models by name
select models.* replace (
    list_transform(corpus_revisions, lambda old: {
        'corpus': coalesce(names.of_revision[old], models.corpus), 'revision': old
    }) || case
        when (options ->> 'by') = 'source' or (options ->> 'where') ilike '%source%'
            then [{'corpus': models.corpus, 'revision': corpora.names_revision}]
        else []
    end as corpus_revisions,
    json_merge_patch(
        options, json_object('path', null, 'place', sha256('file:' || (options ->> 'path'))[:16])
    ) as options
)
from _lmdb.old_models as models
left join _lmdb.corpora as corpora on models.corpus = corpora.name
cross join (select map(list(revision), list(name)) as of_revision from _lmdb.corpora) as names;

drop table _lmdb.old_corpora;
drop table _lmdb.old_models;
"""

TABLES = """
alter table _lmdb.sources rename to old_sources;
alter table _lmdb.documents rename to old_documents;

-- A row per import of a source. The imports of one source share a place.
create table _lmdb.sources (
    corpus_id integer not null,
    source_id integer not null,
    name varchar not null,
    -- Digests of its paths or of its name, and of the folders above it: see inputs/places.py.
    places varchar[] not null,
    folders varchar[] not null,
    sheet varchar,
    -- In lower case. Empty if format 0002 took ids from it, and did not record from where.
    id_column varchar,
    -- Of its bytes, of its text in order, and of its rows in any order. They are NULL once a later
    -- import has taken over some of its rows.
    file_digest varchar,
    text_digest varchar,
    rows_digest varchar
);

-- A row per row of a source. A document stays while any source has it. Where the document is
-- missing, the row was removed, and its digests keep it from coming back.
create table _lmdb.source_rows (
    source_id integer not null,
    document_id bigint not null,
    source_row bigint,
    id_digest uhugeint,
    row_digest blob
);

create table _lmdb.documents (
    corpus_id integer not null,
    -- With source_row, the first of the sources that have it.
    source_id integer not null,
    document_id bigint not null,
    source_row bigint,
    metadata json not null,
    sentences bigint not null,
    words bigint not null,
    -- Equal for documents with the same sentences.
    words_hash hugeint,
    imported_at timestamp not null,
    -- How many times the document counts. Its sentences and words are those of one copy.
    weight bigint not null
);
"""

SOURCES = r"""
create temporary macro digest_of(path) as sha256('file:' || path)[:16];
create temporary macro folders_of(path) as [
    digest_of(path[:place - 1]) for place in range(2, length(path) + 1)
    if path[place] in ('/', '\') and trim(path[:place - 1], './\') <> ''
];

create temporary table imports as
select
    *,
    -- Replacing a row by its id also made a source less than whole.
    source_id < max(case when has_ids then source_id end) over same_place as was_updated,
    source_id > min(source_id) over same_place and has_ids as is_update,
    not is_update and (is_whole or was_updated is not true) as has_its_rows
from (
    select *, source_id in (
        select source_id from _lmdb.old_documents where row_digest is not null
    ) as has_ids
    from _lmdb.old_sources
)
window same_place as (partition by corpus_id, coalesce(path, name));

insert into _lmdb.sources by name
select
    corpus_id,
    source_id,
    name,
    list_filter(case
        when path is not null then [digest_of(path), digest_of(path_from_store)]
        when digest is not null or has_ids then [sha256('name:' || name)[:16]]
        else []
    end, lambda place: place is not null) as places,
    folders_of(coalesce(path, '')) || folders_of(coalesce(path_from_store, '')) as folders,
    case when has_ids then '' end as id_column,
    case when has_its_rows and path is not null then file_digest end as file_digest,
    case when has_its_rows then digest end as text_digest
from imports
order by source_id;

-- Of files with the same text, only one had the documents.
create temporary table holders as
select copies.source_id, holders.source_id as holder_id, holders.is_whole, holders.was_updated
from imports as copies
inner join imports as holders
    on copies.corpus_id = holders.corpus_id
    and coalesce(copies.digest, copies.source_id::varchar)
    = coalesce(holders.digest, holders.source_id::varchar);

-- A digest that has the capitals of its header will never be met again.
insert into _lmdb.source_rows by name
select holders.source_id, document_id, source_row, case
    when json_keys(metadata)::varchar = lower(json_keys(metadata)::varchar) then row_digest
end as row_digest
from _lmdb.old_documents as documents
inner join holders on documents.source_id = holders.holder_id
order by all;

-- Which rows were removed was not recorded, so one row without a digest stands for them.
insert into _lmdb.source_rows by name
select distinct source_id, 0 as document_id from holders
where not is_whole and was_updated is not true;

insert into _lmdb.documents by name
select documents.* exclude (row_digest), words_hash, imported_at, 1 as weight
from _lmdb.old_documents as documents
inner join imports using (source_id)
left join (
    select document_id, sum(hash(word_id * 4294967296 + position)) as words_hash
    from _lmdb.tokens
    group by document_id
) using (document_id)
order by document_id;

drop table _lmdb.old_sources;
drop table _lmdb.old_documents;
"""

GROUPS = """
select schema_name from duckdb_tables()
where database_name = current_database() and table_name = 'calibration'
    and schema_name in (select storage from _lmdb.models)
"""

# A weight of 0 leaves the answers of an existing group as they were.
CALIBRATION = """
alter table "{storage}".calibration rename to old_calibration;
create table "{storage}".calibration as
select *, 0::double as prior_weight from "{storage}".old_calibration;
drop table "{storage}".old_calibration;
"""

# These macros are installed under new names, so the old ones would stay behind.
DROP_RENAMED = """
select distinct format(
    'drop macro {} "{}".{}',
    case when function_type = 'table_macro' then 'table' else '' end,
    replace(schema_name, '"', '""'),
    function_name
)
from duckdb_functions()
where database_name = current_database() and starts_with(schema_name, '_lmdb')
    and function_name in ('spelling', 'walk')
"""


def upgrade() -> None:
    connection = op.get_bind()
    for statements in (MODELS, TABLES, SOURCES):
        connection.exec_driver_sql(statements)
    for renamed in ("judged_models", "spelled_tokens"):
        connection.exec_driver_sql(f"drop view if exists _lmdb.{renamed}")
    for (statement,) in connection.exec_driver_sql(DROP_RENAMED).fetchall():
        connection.exec_driver_sql(statement)
    for (storage,) in connection.exec_driver_sql(GROUPS).fetchall():
        connection.exec_driver_sql(CALIBRATION.format(storage=storage.replace('"', '""')))
