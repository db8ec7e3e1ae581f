"""A program's append-only, hash-chained entries."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import String, bindparam, func, select, type_coerce
from sqlmodel import Session, col

from npi.model.ledger.audit import Fault
from npi.model.ledger.events import Actor, Entry, Event
from npi.store.tables.ledger import LedgerLengthRow, ProposalRow
from npi.store.tables.programs import EntryRow

# Every transaction runs these, and building a query takes longer than running it.
_OF_PROGRAM = col(EntryRow.program_id) == bindparam("program_id")
_ROWS = (
    select(
        col(EntryRow.number),
        type_coerce(col(EntryRow.time), String),  # unparsed, so that a damaged one can be named
        col(EntryRow.actor),
        col(EntryRow.via),
        col(EntryRow.act),
        col(EntryRow.hash),
    )
    .where(_OF_PROGRAM)
    .order_by(col(EntryRow.number))
)
_ROWS_FROM = _ROWS.where(col(EntryRow.number) >= bindparam("first"))
_COUNT = select(func.count()).where(_OF_PROGRAM)
_LENGTH = select(col(LedgerLengthRow.entries)).where(
    col(LedgerLengthRow.program_id) == bindparam("program_id")
)


@dataclass(frozen=True)
class Ledger:
    entries: list[Entry]
    """Those that can be read."""
    fault: Fault | None
    """The first break in the chain."""


class _Row(NamedTuple):
    """As the database holds it. Someone may have put anything in any column."""

    number: object
    time: object
    actor: object
    via: object
    act: object
    hash: object


def read_ledger(session: Session, program_id: str, known: Sequence[Entry] = ()) -> Ledger:
    """`known` were verified by an earlier read. While they are all still there, only the rest are read."""
    connection, key = session.connection(), {"program_id": program_id}
    length = connection.execute(_LENGTH, key).first()
    rows = list(_rows(session, program_id, len(known)))
    found = connection.execute(_COUNT, key).scalar() or 0
    if known and not (rows and rows.pop(0).hash == known[-1].hash and found == len(known) + len(rows)):
        return read_ledger(session, program_id)
    entries, faults, previous = list(known), [], known[-1].hash if known else ""
    for number, row in enumerate(rows, start=len(known) + 1):
        entry, chained = _checked(program_id, previous, row)
        previous = str(row.hash)
        if entry:
            entries.append(entry)
        if isinstance(row.number, int) and row.number > number:
            faults.append(Fault(number, f"Entry {number} is missing"))
        elif not chained:
            faults.append(Fault(number, f"Entry {number} does not match its hash: it was altered"))
    if length and length.entries != found:
        faults.append(_wrong_length(found, length.entries))
    return Ledger(entries, faults[0] if faults else None)


def _wrong_length(found: int, written: object) -> Fault:
    if isinstance(written, int) and written < found:
        return Fault(written + 1, f"Entry {written + 1} was not written by npi")
    return Fault(found + 1, f"Entry {found + 1} is missing")


def append_entry(
    session: Session, program_id: str, previous: Entry | None, time: datetime, actor: Actor, event: Event
) -> Entry:
    number, text = previous.number + 1 if previous else 1, event.model_dump_json()
    digest = _chained_hash(previous.hash if previous else "", program_id, number, time, actor, text)
    session.add(
        EntryRow(
            program_id=program_id,
            number=number,
            time=time,
            actor=actor.name,
            via=actor.via,
            act=text,
            hash=digest,
        )
    )
    session.merge(LedgerLengthRow(program_id=program_id, entries=number))
    session.flush()
    return Entry(number=number, time=time.astimezone(UTC), actor=actor, event=event, hash=digest)


def add_proposal(session: Session, program_id: str, entry: int, document: str) -> None:
    session.add(ProposalRow(program_id=program_id, entry=entry, document=document))
    session.flush()


def proposed_document(session: Session, program_id: str, entry: int) -> str | None:
    row = session.get(ProposalRow, (program_id, entry))
    return str(row.document) if row else None


def _rows(session: Session, program_id: str, first: int) -> Iterator[_Row]:
    query = _ROWS_FROM if first else _ROWS
    rows = session.connection().execute(query, {"program_id": program_id, "first": first})
    return map(_Row._make, rows.all())


@lru_cache(maxsize=50_000)  # every decision verifies the whole ledger, and all but its end is as it was
def _checked(program_id: str, previous_hash: str, row: _Row) -> tuple[Entry | None, bool]:
    """The entry, if it can be read, and whether it matches its hash."""
    try:
        time = row.time if isinstance(row.time, datetime) else datetime.fromisoformat(str(row.time))
        time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        actor, event = {"name": row.actor, "via": row.via}, json.loads(str(row.act))
        fields = {"number": row.number, "time": time, "actor": actor, "event": event, "hash": row.hash}
        entry = Entry.model_validate(fields)
    except (ValueError, OverflowError, RecursionError):
        return None, False
    digest = _chained_hash(previous_hash, program_id, entry.number, time, entry.actor, str(row.act))
    return entry, digest == row.hash


def _chained_hash(previous: str, program_id: str, number: int, time: datetime, actor: Actor, act: str) -> str:
    when = time.astimezone(UTC).isoformat(timespec="microseconds")
    content = [previous, program_id, number, when, actor.name, actor.via, act]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()
