"""The tables of corpora, and the catalog of models.

There are no keys or indexes: in DuckDB they slow bulk inserts, cannot spill to disk and
block later column changes.
"""

from alembic import op

revision = "0001"
down_revision = None

TABLES = """
create table _lmdb.corpora (
    corpus_id integer not null,
    name varchar not null,
    tokenizer varchar not null,
    keep_case boolean not null,
    tokenizer_digest varchar,
    -- Drawn anew at every change of the text. A model that holds another one is stale.
    revision uuid not null
);

-- Sub-word tokenizers, each as the JSON of the `tokenizers` library.
create table _lmdb.tokenizers (
    digest varchar not null,
    definition varchar not null
);

create table _lmdb.sources (
    corpus_id integer not null,
    source_id integer not null,
    name varchar not null,
    -- A file is known by either path, so that it may move with the store or stay behind.
    path varchar,
    path_from_store varchar,
    digest varchar,
    -- False once some of its rows have been removed.
    is_whole boolean not null,
    imported_at timestamp not null
);

create table _lmdb.documents (
    corpus_id integer not null,
    source_id integer not null,
    document_id bigint not null,
    source_row bigint,
    metadata json not null,
    sentences bigint not null,
    words bigint not null
);

create table _lmdb.words (
    corpus_id integer not null,
    word_id integer not null,
    word varchar not null
);

-- Every sentence is stored between its markers, with <s> at position 0. A running number and
-- the place where the sentence starts take half the space of the position itself.
create table _lmdb.tokens (
    corpus_id integer not null using compression rle,
    document_id bigint not null using compression rle,
    sentence_id bigint not null,
    sentence_start bigint not null using compression rle,
    token_id bigint not null,
    word_id integer not null,
    position integer generated always as (token_id - sentence_start) virtual
);

create table _lmdb.models (
    name varchar not null,
    -- The schema of the model's own tables, unique to one training.
    storage varchar not null,
    corpus varchar,
    -- Of every corpus that its words came from, also through the models that it was made from.
    corpus_revisions uuid[] not null,
    tokenizer varchar not null,
    keep_case boolean not null,
    tokenizer_digest varchar,
    max_order integer not null,
    smoothing varchar not null,
    options json not null,
    ngrams bigint[] not null,
    discounts double[][],
    fallback_orders integer[] not null,
    created_at timestamp not null
);
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(TABLES)
