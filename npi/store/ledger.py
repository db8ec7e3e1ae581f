"""A program's append-only, hash-chained entries."""

import hashlib
import json
from datetime import UTC, datetime
from functools import cache

from pydantic import TypeAdapter
from sqlmodel import Session, col, select

from npi.model.acts import Act, Actor, Entry
from npi.store.tables.programs import EntryRow


def read_entries(session: Session, program_id: str) -> list[Entry]:
    rows = session.exec(
        select(EntryRow).where(EntryRow.program_id == program_id).order_by(col(EntryRow.number))
    )
    return [_entry(row) for row in rows]


def append_entry(
    session: Session, program_id: str, previous: Entry | None, time: datetime, actor: Actor, act: Act
) -> Entry:
    row = EntryRow(
        program_id=program_id,
        number=previous.number + 1 if previous else 1,
        time=time,
        actor=actor.name,
        via=actor.via,
        act=act.model_dump_json(),
        hash="",
    )
    row.hash = chained_hash(previous.hash if previous else "", row)
    session.add(row)
    session.flush()
    return _entry(row)


def chained_hash(previous_hash: str, row: EntryRow) -> str:
    time = row.time.astimezone(UTC).isoformat(timespec="microseconds")
    content = [previous_hash, row.program_id, row.number, time, row.actor, row.via, row.act]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


@cache
def _acts() -> TypeAdapter[Act]:
    return TypeAdapter(Act)


def _entry(row: EntryRow) -> Entry:
    actor = Actor.model_validate({"name": row.actor, "via": row.via})
    return Entry(
        number=row.number, time=row.time, actor=actor, act=_acts().validate_json(row.act), hash=row.hash
    )
