"""Which labels of a series in the own format identify its test."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("series", sa.Column("identifying", sa.String(), nullable=True))
