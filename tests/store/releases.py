"""npi as a later release would be: with one more migration."""

import shutil

from npi.store import schema

LATER_MIGRATION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9000", "{previous}"

def upgrade():
    op.create_table("later", sa.Column("id", sa.Integer, primary_key=True))
    {then}
"""


def later_release(folder, monkeypatch, then="pass"):
    previous = schema._versions(schema.MIGRATIONS)[-1]
    migrations = shutil.copytree(schema.MIGRATIONS, folder / "migrations")
    (migrations / "versions" / "9000_later.py").write_text(
        LATER_MIGRATION.format(previous=previous, then=then)
    )
    monkeypatch.setattr(schema, "MIGRATIONS", migrations)
