"""Copying every table from one store to another, of either kind, in bounded memory."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from sqlalchemy import Connection, RowMapping, Table, bindparam, func, literal, select
from sqlmodel import Session, col

from npi.model.diagnostics import Refused
from npi.store.tables import all_tables
from npi.store.tables.figures import FigureRow
from npi.store.tables.identity import AccountRow
from npi.store.tables.programs import ProgramRow, RestoreRow

_ROWS_AT_ONCE = 2000
_LARGE_COLUMNS = {"document", "tree"}  # each value is a whole plan or pack
_RESTORES = (
    select(col(RestoreRow.backup), col(RestoreRow.time))
    .where(col(RestoreRow.program_id) == bindparam("program_id"), col(RestoreRow.time) <= bindparam("moment"))
    .order_by(col(RestoreRow.time).desc())
)


def is_empty(connection: Connection) -> bool:
    """A store that was only ever served holds an unused link, which does not count."""
    tables = (ProgramRow, AccountRow)
    return not any(
        connection.execute(select(literal(1)).select_from(each).limit(1)).first() for each in tables
    )


def replace_contents(source: Connection, target: Connection) -> int:
    """The number of rows copied. Stored figures are left out, since the worker makes them again."""
    tables = all_tables().sorted_tables
    for table in reversed(tables):
        target.execute(table.delete())
    return sum(_copy(source, target, table) for table in tables if table.name != FigureRow.__tablename__)


def note_restore(session: Session, program_id: str, backup: datetime, now: datetime) -> None:
    session.merge(RestoreRow(program_id=program_id, time=now, backup=min(backup, now)))


def last_restore(session: Session, program_id: str, moment: datetime) -> tuple[datetime, datetime] | None:
    """When its backup was made and when it was restored, for the last restore by that moment."""
    values = {"program_id": program_id, "moment": moment.astimezone(UTC)}
    row = session.connection().execute(_RESTORES, values).first()
    return (row[0], row[1]) if row else None


def _copy(source: Connection, target: Connection, table: Table) -> int:
    at_once = _ROWS_AT_ONCE if _LARGE_COLUMNS.isdisjoint(table.columns.keys()) else 1
    copied = 0
    for rows in _rows(source, table, at_once):
        target.execute(table.insert(), [dict(row) for row in rows])
        copied += len(rows)
    _continue_numbering(target, table)
    return copied


def _rows(source: Connection, table: Table, at_once: int) -> Iterator[Sequence[RowMapping]]:
    with source.execute(table.select().execution_options(yield_per=at_once)) as found:
        try:
            yield from found.mappings().partitions()
        except (ValueError, TypeError):  # SQLite lets anything be put in a column of times
            raise Refused(
                f'The table "{table.name}" was changed outside npi and cannot be read. '
                "Nothing was copied. Check each program with `npi audit`, and keep your earlier backups."
            ) from None


def _continue_numbering(target: Connection, table: Table) -> None:
    """PostgreSQL's counters know nothing of ids that were copied in."""
    if target.dialect.name == "postgresql" and (column := table.autoincrement_column) is not None:
        counter = func.pg_get_serial_sequence(f'"{table.name}"', column.name)
        target.execute(select(func.setval(counter, func.max(column))))
