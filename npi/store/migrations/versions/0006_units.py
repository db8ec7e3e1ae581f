"""The units table."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "unit_rows",
        sa.Column("program_id", sa.String(), nullable=False),
        sa.Column("entry", sa.Integer(), nullable=False),
        sa.Column("document", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["program_id"], ["program.id"], name=op.f("fk_unit_rows_program_id")),
        sa.PrimaryKeyConstraint("program_id", "entry", name=op.f("pk_unit_rows")),
    )
