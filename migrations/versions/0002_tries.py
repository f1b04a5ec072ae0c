"""The first `words` gets a name of its own, files and rows their digests, and tokens a form."""

from alembic import op

revision = "0002"
down_revision = "0001"

CHANGES = """
-- Of the file itself, whatever a reader makes of it. NULL for what format 0001 imported.
alter table _lmdb.sources add column file_digest varchar;

-- Of a row that was imported by its id, to tell whether it has changed since.
alter table _lmdb.documents add column row_digest blob;

-- How the tokens of prose were written: with their case, and the white space before them. The
-- tokens of other tokenizers have none, nor have the markers and what format 0001 imported.
create table _lmdb.forms (
    corpus_id integer not null,
    form_id integer not null,
    form varchar not null
);
alter table _lmdb.tokens add column form_id integer;

-- Models become tries after the migrations, in the same transaction: see upkeep/upgrading.py.
alter table _lmdb.models add column is_trie boolean default false;

update _lmdb.corpora set tokenizer = 'words-1' where tokenizer = 'words';
update _lmdb.models set tokenizer = 'words-1' where tokenizer = 'words';
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(CHANGES)
