"""A migration that exists only in the tests."""

import os

from alembic import op

from lmdb_sql.store.versions import known_revisions

revision = "9999"
down_revision = known_revisions()[-2]


def upgrade():
    op.execute("alter table _lmdb.documents add column language varchar default 'en'")
    if os.environ.get("FAIL_MIGRATION"):
        op.execute("select error('the migration broke')")
