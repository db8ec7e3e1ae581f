"""Checkpoints of the search for stale approvals, and the mark of an unfinished delivery."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import datetime

import sqlalchemy as sa
from alembic import op
from sqlmodel.sql.sqltypes import UTCDateTime

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "unfinished_delivery",
        sa.Column("program_id", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["program_id"], ["program.id"], name=op.f("fk_unfinished_delivery_program_id")
        ),
        sa.PrimaryKeyConstraint("program_id", name=op.f("pk_unfinished_delivery")),
    )
    checkpoints = op.create_table(
        "staleness_checkpoint",
        sa.Column("program_id", sa.String(), nullable=False),
        sa.Column("entries", sa.Integer(), nullable=False),
        sa.Column("moment", UTCDateTime(), nullable=False),
        sa.Column("batch", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["program_id"], ["program.id"], name=op.f("fk_staleness_checkpoint_program_id")
        ),
        sa.PrimaryKeyConstraint("program_id", "entries", name=op.f("pk_staleness_checkpoint")),
    )
    for program_id in op.get_bind().execute(sa.text("SELECT id FROM program")).scalars().all():
        try:
            rows = list(_checkpoints(program_id))
        except (ValueError, TypeError):  # a time was changed outside npi, which the audit reports
            continue
        op.bulk_insert(checkpoints, rows)


def _checkpoints(program_id: str) -> Iterator[dict[str, object]]:
    """Until now every change recorded what had gone stale. So each is the last change before an entry."""
    entries, batches = (_times(table, program_id) for table in ("ledger_entry", "batch"))
    for number, time in enumerate(entries, start=1):
        before_next = bisect_left(batches, entries[number]) if number < len(entries) else len(batches)
        batch = max(before_next, bisect_right(batches, time))
        moment = max(time, batches[batch - 1]) if batch else time
        yield {"program_id": program_id, "entries": number, "moment": moment, "batch": batch}


def _times(table: str, program_id: str) -> list[datetime]:
    query = sa.text(f"SELECT time FROM {table} WHERE program_id = :id ORDER BY number")
    return list(op.get_bind().execute(query.columns(time=UTCDateTime()), {"id": program_id}).scalars())
