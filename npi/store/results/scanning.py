"""Reading every cell of batches and results, to compute their digests. Any cell may have been altered."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, text
from sqlalchemy.exc import DBAPIError

from npi.store.results.digests import HASHED_BATCH_COLUMNS, sum_of
from npi.store.results.layout import RESULT_COLUMNS, keep_to_indexes

_SERIES_AT_ONCE = 200
_ROWS_AT_ONCE = 5000
_COLUMNS = ", ".join(f"r.{name}" for name in (*RESULT_COLUMNS, "batch"))
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "XX001", "XX002")


class BatchCells(NamedTuple):
    """The `HASHED_BATCH_COLUMNS`, and the hash."""

    number: Any
    time: Any
    by: Any
    via: Any
    origin: Any
    added: Any
    duplicates: Any
    rejected: Any
    earliest: Any
    newest: Any
    digest: Any
    hash: Any

    @property
    def hashed(self) -> Sequence[Any]:
        return self[:-1]


@dataclass
class Scanned:
    """By the number of the batch that each result names."""

    sums: Counter[Any] = field(default_factory=Counter)
    counts: Counter[Any] = field(default_factory=Counter)
    """Without copies."""
    earlier: set[tuple[Any, Any]] = field(default_factory=set)
    """Each batch with each value of that column."""
    damaged: bool = False
    """Some could not be read."""

    def add(self, rows: Sequence[Any]) -> None:
        by_batch = defaultdict(list)
        for row in rows:
            by_batch[row[-1]].append(row[:-1])
        for batch, own in by_batch.items():
            number = abs(batch) if isinstance(batch, int) else 0
            self.counts[batch] += len(own)
            self.earlier.update((number, row[-1]) for row in own if number != batch)
            try:
                self.sums[number] += sum_of(own)
            except TypeError:  # SQLite lets any type be put in a cell
                self.sums[number] += 1
            # The sign is not hashed, so it must agree with the column that is.
            self.sums[number] += any((row[-1] is None) != (number == batch) for row in own)


def read_batch_rows(connection: Connection, program_id: str) -> Iterator[BatchCells]:
    """Oldest first."""
    columns = ", ".join(f'"{name}"' for name in (*HASHED_BATCH_COLUMNS, "hash"))
    query = text(f"SELECT {columns} FROM batch WHERE program_id = :id ORDER BY number")
    for row in map(BatchCells._make, connection.execute(query, {"id": program_id})):
        yield row._replace(time=_time(row.time), earliest=_time(row.earliest), newest=_time(row.newest))


def scan_results(connection: Connection, series: Collection[int]) -> Scanned:
    """It reads on past a damaged page, so that the batches which lost results can be named."""
    scanned, ids = Scanned(), sorted(series)
    for start in range(0, len(ids), _SERIES_AT_ONCE):
        if not _try_scan(connection, some := ids[start : start + _SERIES_AT_ONCE], "true", scanned):
            scanned.damaged = True
            for each in some:
                _scan_around_damage(connection, each, _times(connection, each), scanned)
    return scanned


def _try_scan(connection: Connection, series: Sequence[int], only: str, scanned: Scanned) -> bool:
    """Adds all of those results, or none."""
    part = Scanned()
    with unless_damaged(connection):
        for rows in stored_rows(connection, series, only):
            part.add(rows)
        scanned.sums.update(part.sums)
        scanned.counts.update(part.counts)
        scanned.earlier |= part.earlier
        return True
    return False


def _scan_around_damage(connection: Connection, series: int, times: Sequence[int], scanned: Scanned) -> None:
    read = not times or _try_scan(connection, [series], f"r.time BETWEEN {times[0]} AND {times[-1]}", scanned)
    if not read and (half := len(times) // 2):
        _scan_around_damage(connection, series, times[:half], scanned)
        _scan_around_damage(connection, series, times[half:], scanned)


def _times(connection: Connection, series: int) -> list[int]:
    """From the index alone."""
    with unless_damaged(connection):
        found = connection.exec_driver_sql(f"SELECT DISTINCT time FROM result WHERE series = {series:d}")
        return sorted(time for time in found.scalars() if isinstance(time, int))
    return []


@contextmanager
def unless_damaged(connection: Connection) -> Iterator[None]:
    """A damaged page ends the block, and leaves the transaction usable."""
    try:
        with connection.begin_nested():
            yield
    except DBAPIError as error:
        if not _is_damage(error):
            raise


def _is_damage(error: DBAPIError) -> bool:
    """Rather than a store that is busy or out of reach."""
    code = getattr(error.orig, "sqlite_errorname", None) or getattr(error.orig, "sqlstate", None) or ""
    return code.startswith(_DAMAGED) or "Could not decode" in str(error.orig)


def _time(cell: object) -> object:
    with suppress(ValueError):
        time = cell if isinstance(cell, datetime) else datetime.fromisoformat(str(cell))
        return time if time.tzinfo else time.replace(tzinfo=UTC)
    return cell


def stored_rows(
    connection: Connection, series: Collection[int], only: str = "true"
) -> Iterator[Sequence[Any]]:
    """In parts. Each row has the `RESULT_COLUMNS` and then the batch. `only` is a condition on `r`."""
    keep_to_indexes(connection)
    ids = sorted(series)
    for start in range(0, len(ids), _SERIES_AT_ONCE):
        some = ", ".join(f"{each:d}" for each in ids[start : start + _SERIES_AT_ONCE])
        query = f"SELECT {_COLUMNS} FROM result r WHERE r.series IN ({some}) AND {only}"
        with connection.exec_driver_sql(query, execution_options={"stream_results": True}) as found:
            yield from found.partitions(_ROWS_AT_ONCE)
