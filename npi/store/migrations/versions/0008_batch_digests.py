"""Copies of results, times that were ahead of their arrival, the chain of batches, and restores."""

from bisect import bisect_right
from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlmodel.sql.sqltypes import UTCDateTime

from npi.model.evidence.columns import ticks, time_of
from npi.store.results.digests import chained_hash, digest_of_sum, place_of
from npi.store.results.scanning import read_batch_rows, scan_results

revision = "0008"
down_revision = "0007"

_COLUMNS: dict[str, dict[str, Any]] = {
    "batch": {"delivered": sa.String, "digest": sa.String, "hash": sa.String},
    "series": {"place": sa.BigInteger, "place_without_node": sa.BigInteger},
    "result": {"stamped": sa.BigInteger, "earlier": sa.String},
}


def upgrade() -> None:
    for table, columns in _COLUMNS.items():
        for name, kind in columns.items():
            op.add_column(table, sa.Column(name, kind(), nullable=True))
    _create_table("last_batch", {"number": sa.Integer, "hash": sa.String}, key=())
    repeat = {"first": sa.Integer, "earlier": sa.String, "batch": sa.Integer}
    _create_table("batch_repeat", repeat, key=tuple(repeat))
    _create_table("restore", {"time": UTCDateTime, "backup": UTCDateTime}, key=("time",))
    for (program_id,) in _run("SELECT id FROM program").all():
        series = _add_places(program_id)
        _count_from_arrival(program_id)
        _chain_batches(program_id, series)
    op.create_index(op.f("ix_series_place"), "series", ["place"])
    for table, names in (("series", ["place_without_node"]), ("result", ["stamped", "series"])):
        filled = sa.text(f"{names[0]} IS NOT NULL")
        name = op.f(f"ix_{table}_{'_'.join(names)}")
        op.create_index(name, table, names, sqlite_where=filled, postgresql_where=filled)


def _create_table(table: str, columns: dict[str, Any], key: tuple[str, ...]) -> None:
    op.create_table(
        table,
        sa.Column("program_id", sa.String(), nullable=False),
        *(sa.Column(name, kind(), nullable=False) for name, kind in columns.items()),
        sa.ForeignKeyConstraint(["program_id"], ["program.id"], name=op.f(f"fk_{table}_program_id")),
        sa.PrimaryKeyConstraint("program_id", *key, name=op.f(f"pk_{table}")),
    )


def _run(statement: str, values: Any = None) -> Any:
    return op.get_bind().execute(sa.text(statement), values) if values != [] else None


def _add_places(program_id: str) -> list[int]:
    """Nothing says which nodes an option supplied, so any may have been, except those of Slurm's jobs."""
    query = "SELECT id, subject, unit, node, device, labels FROM series WHERE program_id = :id"
    found, rows = _run(query, {"id": program_id}).all(), []
    for series, subject, unit, node, device, labels in found:
        with suppress(TypeError):  # it was changed outside npi, which the audit reports
            own, nodeless = (
                place_of(program_id, subject, unit, each, device, labels) for each in (node, None)
            )
            may_be_supplied = node and subject != "check:slurm job"
            rows.append({"id": series, "place": own, "nodeless": nodeless if may_be_supplied else None})
    _run("UPDATE series SET place = :place, place_without_node = :nodeless WHERE id = :id", rows)
    return [row[0] for row in found]


def _count_from_arrival(program_id: str) -> None:
    """As a delivery now does: times that were ahead become the last microseconds up to the arrival."""
    arrivals = {
        batch.number: ticks(batch.time)
        for batch in read_batch_rows(op.get_bind(), program_id)
        if isinstance(batch.time, datetime)
        and isinstance(batch.newest, datetime)
        and batch.newest > batch.time
    }
    if not arrivals:
        return
    query = (
        "SELECT r.series, r.time, r.batch FROM series s JOIN result r ON r.series = s.id "
        "WHERE s.program_id = :id AND r.time >= :since"
    )
    ahead = defaultdict(set)
    for series, time, batch in _run(query, {"id": program_id, "since": min(arrivals.values())}):
        if batch in arrivals and time >= arrivals[batch]:
            ahead[batch].add((time, series))
    for batch, keys in ahead.items():
        times, arrival = sorted({time for time, _ in keys}), arrivals[batch]
        moves = [
            {
                "batch": batch,
                "series": series,
                "old": time,
                "new": arrival - len(times) + bisect_right(times, time),
            }
            for time, series in sorted(keys)
        ]
        moved = "series = :series AND time = :old AND batch = :batch AND stamped IS NULL"
        _run(f"UPDATE result SET time = :new, stamped = :old WHERE {moved}", moves)
        span = sa.text(
            "UPDATE batch SET newest = :last, "
            "earliest = CASE WHEN earliest > :first THEN :first ELSE earliest END "
            "WHERE program_id = :id AND number = :batch"
        ).bindparams(
            sa.bindparam("first", time_of(arrival - len(times) + 1), UTCDateTime()),
            sa.bindparam("last", time_of(arrival), UTCDateTime()),
        )
        op.get_bind().execute(span, {"id": program_id, "batch": batch})


def _chain_batches(program_id: str, series: list[int]) -> None:
    scanned, previous, rows = scan_results(op.get_bind(), series), "", []
    for batch in read_batch_rows(op.get_bind(), program_id):
        # A batch that has already lost or gained results must not be vouched for.
        whole = scanned.counts[batch.number] == batch.added
        digest = digest_of_sum(scanned.sums[batch.number] if whole else -1)
        with suppress(TypeError):
            previous = chained_hash(previous, program_id, batch._replace(digest=digest).hashed)
        rows.append({"id": program_id, "number": batch.number, "digest": digest, "hash": previous})
    update = "UPDATE batch SET delivered = :digest, digest = :digest, hash = :hash"
    _run(f"{update} WHERE program_id = :id AND number = :number", rows)
    _run("INSERT INTO last_batch (program_id, number, hash) VALUES (:id, :number, :hash)", rows[-1:])
