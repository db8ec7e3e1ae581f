"""The cursors and health of sources. Writers hold the program's lock."""

from collections.abc import Mapping
from dataclasses import asdict

from sqlalchemy import ColumnElement
from sqlmodel import Session, and_, col, delete, select

from npi.model.program.sources import Health, Source
from npi.store.tables.sources import CursorRow, HealthRow

_KEYS_AT_ONCE = 500


def read_cursors(session: Session, program_id: str, source: Source) -> dict[str, str]:
    return dict(session.exec(select(CursorRow.key, CursorRow.position).where(_of(program_id, source))).all())


def put_cursors(session: Session, program_id: str, source: Source, cursors: Mapping[str, str | None]) -> None:
    """None forgets one."""
    keys = list(cursors)
    for start in range(0, len(keys), _KEYS_AT_ONCE):
        replaced = col(CursorRow.key).in_(keys[start : start + _KEYS_AT_ONCE])
        session.exec(delete(CursorRow).where(_of(program_id, source), replaced))
    session.add_all(
        CursorRow(program_id=program_id, source=source.id, kind=source.kind, key=key, position=position)
        for key, position in cursors.items()
        if position is not None
    )


def read_health(session: Session, program_id: str, source_id: str) -> Health:
    row = session.get(HealthRow, (program_id, source_id))
    return Health(**row.model_dump(exclude={"program_id", "source"})) if row else Health()


def put_health(session: Session, program_id: str, source_id: str, health: Health) -> None:
    session.merge(HealthRow(program_id=program_id, source=source_id, **asdict(health)))


def _of(program_id: str, source: Source) -> ColumnElement[bool]:
    return and_(
        CursorRow.program_id == program_id, CursorRow.source == source.id, CursorRow.kind == source.kind
    )
