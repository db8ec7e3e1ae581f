"""Who delivered results, when and from where."""

from bisect import bisect_right
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import NamedTuple

import orjson
from sqlalchemy import bindparam, text
from sqlmodel import Session, col, func, insert, select

from npi.model.evidence.results import Batch
from npi.store.results.digests import HASHED_BATCH_COLUMNS, chained_hash
from npi.store.tables.results import BatchRow, BatchSeriesRow, LastBatchRow, RepeatRow

MAX_LISTED_SERIES = 20_000

# Every delivery runs these, and building a statement costs more than running it.
_MARK = select(func.max(BatchRow.number)).where(BatchRow.program_id == bindparam("program_id"))
_INSERT, _INSERT_SERIES = insert(BatchRow), insert(BatchSeriesRow)
_LAST_HASH = select(LastBatchRow.hash).where(LastBatchRow.program_id == bindparam("program_id"))
_PUT_LAST = text(
    "INSERT INTO last_batch (program_id, number, hash) VALUES (:program_id, :number, :hash) "
    "ON CONFLICT (program_id) DO UPDATE SET number = excluded.number, hash = excluded.hash"
)
_ARRIVAL = select(BatchRow.time, BatchRow.entries).where(
    BatchRow.program_id == bindparam("program_id"), BatchRow.number == bindparam("number")
)


class Arrival(NamedTuple):
    time: datetime
    entries: int | None


def arrival_of(session: Session, program_id: str, number: int) -> Arrival:
    return Arrival(
        *session.connection().execute(_ARRIVAL, {"program_id": program_id, "number": number}).one()
    )


@dataclass
class Contents:
    """What is kept about a batch's results."""

    delivered: str
    digest: str = ""
    series: set[int] = field(default_factory=set)
    earlier: set[str] = field(default_factory=set)
    """The values of that column among its copies."""


def evidence_mark(session: Session, program_id: str) -> int:
    """How far the evidence has got: the newest batch's number."""
    return session.connection().execute(_MARK, {"program_id": program_id}).scalar() or 0


def add_batch(session: Session, program_id: str, batch: Batch, contents: Contents, entries: int) -> None:
    connection, key = session.connection(), {"program_id": program_id, "batch": batch.number}
    row = {
        "program_id": program_id,
        **vars(batch),
        "entries": entries,
        "delivered": contents.delivered,
        "digest": contents.digest,
    }
    previous = connection.execute(_LAST_HASH, {"program_id": program_id}).scalar() or ""
    row["hash"] = chained_hash(previous, program_id, [row[name] for name in HASHED_BATCH_COLUMNS])
    connection.execute(_INSERT, row)
    connection.execute(_PUT_LAST, row)
    if len(contents.series) <= MAX_LISTED_SERIES:
        connection.execute(_INSERT_SERIES, key | {"series": orjson.dumps(list(contents.series)).decode()})
    if rows := [key | {"first": int(each.partition(",")[0]), "earlier": each} for each in contents.earlier]:
        connection.execute(insert(RepeatRow), rows)


def batch_hash(session: Session, program_id: str, number: int) -> str:
    """It stands for that batch and all before it."""
    query = select(BatchRow.hash).where(BatchRow.program_id == program_id, BatchRow.number == number)
    return session.exec(query).first() or ""


def batches_between(session: Session, program_id: str, after: int, last: int) -> list[Batch]:
    """Oldest first."""
    query = select(*(getattr(BatchRow, each.name) for each in fields(Batch)))
    query = query.where(BatchRow.program_id == program_id, BatchRow.number > after, BatchRow.number <= last)
    return [Batch(*row) for row in session.connection().execute(query.order_by(col(BatchRow.number)))]


def last_batch_by(session: Session, program_id: str, last: int, moment: datetime) -> int:
    """Of the batches up to `last`, the last that had arrived by that moment."""

    def received(number: int) -> datetime:
        return arrival_of(session, program_id, number).time

    if not last or received(last) <= moment:
        return last
    return bisect_right(range(1, last), moment, key=received)


def read_batches(session: Session, program_id: str, most: int | None = None) -> list[Batch]:
    """Newest first."""
    query = select(BatchRow).where(BatchRow.program_id == program_id).order_by(col(BatchRow.number).desc())
    return [_batch(row) for row in session.exec(query.limit(most))]


def find_batch(session: Session, program_id: str, number: int) -> Batch | None:
    if not 0 < number <= evidence_mark(session, program_id):
        return None
    row = session.get(BatchRow, (program_id, number))
    return _batch(row) if row else None


def arrivals(session: Session, program_id: str, after: int, last: int) -> tuple[int, set[int] | None]:
    """How many results those batches added, and to which series. None if a batch does not list them."""
    listing = (col(BatchSeriesRow.program_id) == program_id) & (col(BatchSeriesRow.batch) == BatchRow.number)
    query = select(BatchRow.added, BatchSeriesRow.series).outerjoin(BatchSeriesRow, listing)
    query = query.where(BatchRow.program_id == program_id, BatchRow.number > after, BatchRow.number <= last)
    added, series, listed = 0, set[int](), True
    for number, ids in session.exec(query):
        added, listed = added + number, listed and ids is not None
        series.update(orjson.loads(ids or "[]"))
    return added, series if listed else None


def earliest_since(session: Session, program_id: str, mark: int) -> datetime | None:
    """No result that was stored after the mark ran before this."""
    query = select(BatchRow.earliest).where(BatchRow.program_id == program_id, BatchRow.number > mark)
    return session.exec(query.order_by(col(BatchRow.earliest)).limit(1)).first()


def earliest_between(session: Session, program_id: str, after: int, last: int) -> datetime | None:
    """Like `earliest_since`, but it reads only those batches."""
    query = select(BatchRow.earliest).where(BatchRow.program_id == program_id)
    return min(session.exec(query.where(BatchRow.number > after, BatchRow.number <= last)), default=None)


def _batch(row: BatchRow) -> Batch:
    return Batch(**{each.name: getattr(row, each.name) for each in fields(Batch)})
