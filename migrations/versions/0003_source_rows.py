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
    is_trie boolean not null
);
insert into _lmdb.models by name
select models.* replace (
    list_transform(corpus_revisions, lambda old: {
        'corpus': coalesce(names.of_revision[old], models.corpus), 'revision': old
    }) || case
        when (options ->> 'by') = 'source' or (options ->> 'where') ilike '%source%'
            then [{'corpus': models.corpus, 'revision': corpora.names_revision}]
        else []
    end as corpus_revisions
)
from _lmdb.old_models as models
left join _lmdb.corpora as corpora on models.corpus = corpora.name
cross join (select map(list(revision), list(name)) as of_revision from _lmdb.corpora) as names;

drop table _lmdb.old_corpora;
drop table _lmdb.old_models;
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(MODELS)
