"""The series that each batch delivered to."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "batch_series",
        sa.Column("program_id", sa.String(), nullable=False),
        sa.Column("batch", sa.Integer(), nullable=False),
        sa.Column("series", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["program_id"], ["program.id"], name=op.f("fk_batch_series_program_id")),
        sa.PrimaryKeyConstraint("program_id", "batch", name=op.f("pk_batch_series")),
    )
