"""The first `words` tokenizer gets a name of its own, and a source the digest of its file."""

from alembic import op

revision = "0002"
down_revision = "0001"

CHANGES = """
-- Of the file itself, whatever a reader makes of it. NULL for what format 0001 imported.
alter table _lmdb.sources add column file_digest varchar;

-- Models become tries after the migrations, in the same transaction: see upkeep/upgrading.py.
alter table _lmdb.models add column is_trie boolean default false;

update _lmdb.corpora set tokenizer = 'words-1' where tokenizer = 'words';
update _lmdb.models set tokenizer = 'words-1' where tokenizer = 'words';
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(CHANGES)
