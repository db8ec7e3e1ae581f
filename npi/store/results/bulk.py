"""Inserting many rows the quickest way that each database has."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from npi.store.results.layout import SERIES_COLUMNS, is_sqlite, keep_to_indexes, not_withdrawn

Row = tuple[Any, ...]

_RESULT_COLUMNS = "series, time, status, digest, batch, value, details, origin"
_SQLITE_CACHE_KIB = 128 * 1024


def insert_series(connection: Connection, rows: Sequence[Row]) -> None:
    """Each row is the program's id, and then `SERIES_COLUMNS`."""
    if rows:
        _insert(connection, "series", f"program_id, {SERIES_COLUMNS}", rows, "true")


def insert_results(connection: Connection, rows: Sequence[Row], withdrawn: Collection[int]) -> int:
    """Counts the rows that were new."""
    given = (
        ("?1", "?2", "?3", "?4") if is_sqlite(connection) else ("n.series", "n.time", "n.status", "n.digest")
    )
    same = "r.series = {} AND r.time = {} AND r.status = {} AND r.digest = {}".format(*given)
    is_new = f"(SELECT 1 FROM result r WHERE {same}{not_withdrawn('r', withdrawn)} LIMIT 1) IS NULL"
    return _insert(connection, "result", _RESULT_COLUMNS, rows, is_new)


@contextmanager
def room_for_indexes(connection: Connection) -> Iterator[None]:
    """Results land all over their index, which SQLite's default cache would write out again and again."""
    if not is_sqlite(connection):
        yield
        return
    before = connection.exec_driver_sql("PRAGMA cache_size").scalar_one()
    connection.exec_driver_sql(f"PRAGMA cache_size = -{_SQLITE_CACHE_KIB}")
    try:
        yield
    finally:
        connection.exec_driver_sql(f"PRAGMA cache_size = {before}")


def _insert(connection: Connection, table: str, columns: str, rows: Sequence[Row], condition: str) -> int:
    into = f"INTO {table} ({columns})"
    if is_sqlite(connection):
        places = ", ".join(f"?{place}" for place in range(1, len(rows[0]) + 1))
        return connection.exec_driver_sql(
            f"INSERT OR IGNORE {into} SELECT {places} WHERE {condition}", list(rows)
        ).rowcount
    keep_to_indexes(connection)
    staging = f"new_{table}"
    connection.exec_driver_sql(f"CREATE TEMP TABLE IF NOT EXISTS {staging} (LIKE {table})")
    _copy(connection, f"COPY {staging} ({columns}) FROM STDIN", rows)
    added = connection.exec_driver_sql(
        f"INSERT {into} SELECT {columns} FROM {staging} n WHERE {condition} ON CONFLICT DO NOTHING"
    ).rowcount
    connection.exec_driver_sql(f"TRUNCATE {staging}")
    return added


def _copy(connection: Connection, statement: str, rows: Sequence[Row]) -> None:
    import psycopg

    driver: Any = connection.connection.driver_connection
    try:
        with driver.cursor() as cursor, cursor.copy(statement) as copy:
            for row in rows:
                copy.write_row(row)
    except psycopg.Error as error:  # as SQLAlchemy would, so that the store reports it like any other
        raise DBAPIError.instance(statement, None, error, psycopg.Error) from error
