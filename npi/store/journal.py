"""Reading and extending the stored journal of the forecast."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import orjson
from sqlmodel import Session, col, delete, insert, select

from npi.model.journal import Charge, Step, Subject
from npi.model.ledger.watermark import Watermark
from npi.store.locks import Lock, hold
from npi.store.tables.journal import JournalProgressRow, JournalStepRow

_RULES_VERSION = 2
"""Raise it when the same records give other dates. Steps of two versions would not add up."""


class JournalProgress(NamedTuple):
    steps: int
    reached: Watermark


def read_progress(session: Session, program_id: str) -> JournalProgress | None:
    row = JournalProgressRow
    query = select(row.steps, row.moment, row.entries, row.batch).where(row.program_id == program_id)
    found = session.exec(query).first()
    return JournalProgress(found[0], Watermark(*found[1:])) if found else None


def read_steps(session: Session, program_id: str, count: int) -> list[Step]:
    """The first `count`. It stops before one that is missing, damaged or made by other rules."""
    row, steps = JournalStepRow, list[Step]()
    query = select(row.number, row.document).where(row.program_id == program_id, row.number <= count)
    for number, document in session.connection().execute(query.order_by(col(row.number))).all():
        if number != len(steps) + 1:
            break
        try:
            steps.append(_parsed(document))
        except (ValueError, TypeError, AttributeError):
            break
    return steps


def put_steps(
    session: Session,
    program_id: str,
    old: JournalProgress | None,
    new: JournalProgress,
    steps: Sequence[Step],
) -> bool:
    """Those become its last steps. False if another process has extended it first."""
    hold(session.connection(), Lock.JOURNAL)
    if read_progress(session, program_id) != old:
        return False
    row, kept, (moment, entries, batch) = JournalStepRow, new.steps - len(steps), _fields(new.reached)
    session.exec(delete(row).where(col(row.program_id) == program_id, col(row.number) > kept))
    rows = [
        {"program_id": program_id, "number": number, "document": _document(step)}
        for number, step in enumerate(steps, start=kept + 1)
    ]
    if rows:
        session.connection().execute(insert(row), rows)
    session.merge(
        JournalProgressRow(
            program_id=program_id, steps=new.steps, moment=moment, entries=entries, batch=batch
        )
    )
    return True


def _fields(watermark: Watermark) -> tuple[datetime, int, int]:
    return watermark.moment.astimezone(UTC), watermark.entries, watermark.evidence


def _document(step: Step) -> str:
    charges = [(*subject, reason, minutes) for subject, reason, minutes in step.charges]
    fields = [_RULES_VERSION, *_fields(step.watermark), step.dates, step.minutes_per_day, charges]
    return orjson.dumps(fields).decode()


def _parsed(document: str) -> Step:
    version, moment, entries, batch, dates, minutes_per_day, charges = orjson.loads(document)
    if version != _RULES_VERSION:
        raise ValueError(f"The step has version {version}")
    return Step(
        Watermark(datetime.fromisoformat(moment), entries, batch),
        {phase: datetime.fromisoformat(text) for phase, text in dates.items()},
        minutes_per_day,
        [Charge(Subject(*subject), reason, minutes) for *subject, reason, minutes in charges],
    )
