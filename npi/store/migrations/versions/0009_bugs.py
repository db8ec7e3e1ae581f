"""Bugs."""

import sqlalchemy as sa
from alembic import op
from sqlmodel.sql.sqltypes import UTCDateTime

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    for table, column in (
        ("bug_rows", sa.Column("document", sa.String(), nullable=False)),
        ("bug_renewal", sa.Column("time", UTCDateTime(), nullable=False)),
    ):
        op.create_table(
            table,
            sa.Column("program_id", sa.String(), nullable=False),
            sa.Column("entry", sa.Integer(), nullable=False),
            column,
            sa.ForeignKeyConstraint(["program_id"], ["program.id"], name=op.f(f"fk_{table}_program_id")),
            sa.PrimaryKeyConstraint("program_id", "entry", name=op.f(f"pk_{table}")),
        )
