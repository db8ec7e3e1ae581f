"""Who delivered results, when and from where."""

from bisect import bisect_right
from dataclasses import fields
from datetime import datetime
from typing import NamedTuple

import orjson
from sqlalchemy import bindparam
from sqlmodel import Session, col, func, insert, select

from npi.model.evidence.results import Batch
from npi.store.tables.results import BatchRow, BatchSeriesRow

MAX_LISTED_SERIES = 20_000

# Every delivery runs these, and building a statement costs more than running it.
_MARK = select(func.max(BatchRow.number)).where(BatchRow.program_id == bindparam("program_id"))
_INSERT, _INSERT_SERIES = insert(BatchRow), insert(BatchSeriesRow)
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


def evidence_mark(session: Session, program_id: str) -> int:
    """How far the evidence has got: the newest batch's number."""
    return session.connection().execute(_MARK, {"program_id": program_id}).scalar() or 0


def add_batch(session: Session, program_id: str, batch: Batch, series: set[int], entries: int) -> None:
    session.connection().execute(_INSERT, {"program_id": program_id, "entries": entries, **vars(batch)})
    if len(series) <= MAX_LISTED_SERIES:
        row = {"program_id": program_id, "batch": batch.number, "series": orjson.dumps(list(series)).decode()}
        session.connection().execute(_INSERT_SERIES, row)


def batches_between(session: Session, program_id: str, after: int, last: int) -> list[Batch]:
    """Oldest first."""
    query = select(*(getattr(BatchRow, field.name) for field in fields(Batch)))
    query = query.where(BatchRow.program_id == program_id, BatchRow.number > after, BatchRow.number <= last)
    return [Batch(*row) for row in session.connection().execute(query.order_by(col(BatchRow.number)))]


def last_batch_by(session: Session, program_id: str, last: int, moment: datetime) -> int:
    """Of the batches up to `last`, the last that had arrived by that moment."""

    def received(number: int) -> datetime:
        return session.get_one(BatchRow, (program_id, number)).time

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
    return _batch(session.get_one(BatchRow, (program_id, number)))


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
    return Batch(**row.model_dump(exclude={"program_id", "entries"}))
