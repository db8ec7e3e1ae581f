"""The figures that the worker stores."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    names = ("program_id", "name", "version", "moment", "digest", "document")
    op.create_table(
        "figure",
        *(sa.Column(name, sa.String(), nullable=False) for name in names),
        sa.PrimaryKeyConstraint("program_id", "name", name=op.f("pk_figure")),
    )
