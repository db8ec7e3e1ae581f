"""Inserting many rows the quickest way that each database has."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import nan
from typing import Any

import orjson
from sqlalchemy import Connection, text
from sqlalchemy.exc import DBAPIError

from npi.store.results.layout import RESULT_COLUMNS, NewSeries, Row, is_sqlite, keep_to_indexes

_WIDEN = text(
    "UPDATE series SET identifying = :names WHERE id = :id AND length(identifying) < length(:names)"
)
_SQLITE_ROWS = 500
_SQLITE_CACHE_KIB = 128 * 1024
_MIN_ROWS_TO_COPY = 200
"""COPY needs a temporary table, which costs PostgreSQL milliseconds to make and to empty."""


def insert_series(connection: Connection, rows: Sequence[NewSeries]) -> None:
    if rows:
        columns = ", ".join(NewSeries._fields)
        _insert(connection, "series", columns, rows, columns, f"SELECT {columns} FROM new_series WHERE true")
    # A label that first came as a stray column identifies once it comes under `labels`.
    if stated := [
        {"id": row.id, "names": row.identifying} for row in rows if row.identifying not in (None, "[]")
    ]:
        connection.execute(_WIDEN, stated)


def insert_results(connection: Connection, rows: Sequence[Row], batch: int) -> int:
    """Counts the rows that the batch did not hold yet."""
    if not rows:
        return 0
    given = ", ".join(RESULT_COLUMNS[: len(rows[0])])
    select = f"SELECT {given}, {batch:d} FROM new_result WHERE true"
    return _insert(connection, "result", given, rows, f"{given}, batch", select)


@contextmanager
def room_for_indexes(connection: Connection) -> Iterator[None]:
    """Results land all over their index, which SQLite's default cache would write out again and again."""
    if not is_sqlite(connection):
        yield
        return
    driver: Any = connection.connection.driver_connection  # it needs no transaction
    (before,) = driver.execute("PRAGMA cache_size").fetchone()
    driver.execute(f"PRAGMA cache_size = -{_SQLITE_CACHE_KIB}")
    try:
        yield
    finally:
        driver.execute(f"PRAGMA cache_size = {before}")


def _insert(
    connection: Connection, table: str, given: str, rows: Sequence[Row], filled: str, select: str
) -> int:
    """`select` reads the `given` columns from `new_TABLE` and yields the `filled` ones. Counts new keys."""
    into, new = f"INTO {table} ({filled})", f"new_{table} ({given})"
    select += " ON CONFLICT DO NOTHING"
    if is_sqlite(connection):
        parts = (rows[start : start + _SQLITE_ROWS] for start in range(0, len(rows), _SQLITE_ROWS))
        return sum(_from_values(connection, into, new, select, part) for part in parts)
    keep_to_indexes(connection)
    if len(rows) < _MIN_ROWS_TO_COPY:
        names = given.split(", ")
        records = orjson.dumps([dict(zip(names, row, strict=True)) for row in rows]).decode()
        source = f"SELECT {given} FROM json_populate_recordset(NULL::{table}, %s::json)"
        return connection.exec_driver_sql(
            f"INSERT {into} WITH {new} AS ({source}) {select}", (records,)
        ).rowcount
    connection.exec_driver_sql(
        f"CREATE TEMP TABLE IF NOT EXISTS new_{table} ON COMMIT DROP AS TABLE {table} WITH NO DATA"
    )
    _copy(connection, f"COPY {new} FROM STDIN", rows)
    added = connection.exec_driver_sql(f"INSERT {into} {select}").rowcount
    connection.exec_driver_sql(f"TRUNCATE new_{table}")
    return added


def _from_values(connection: Connection, into: str, new: str, select: str, rows: Sequence[Row]) -> int:
    values = ",".join([f"({','.join('?' * len(rows[0]))})"] * len(rows))
    # SQLite stores NaN as NULL, and its driver binds a float several times faster than None.
    cells = tuple([nan if cell is None else cell for row in rows for cell in row])
    # OR FAIL spares SQLite a copy of each page that it touches. An error ends the whole transaction anyway.
    statement = f"INSERT OR FAIL {into} WITH {new} AS (VALUES {values}) {select}"
    return connection.exec_driver_sql(statement, cells).rowcount


def _copy(connection: Connection, statement: str, rows: Sequence[Row]) -> None:
    import psycopg

    driver: Any = connection.connection.driver_connection
    try:
        with driver.cursor() as cursor, cursor.copy(statement) as copy:
            for row in rows:
                copy.write_row(row)
    except psycopg.Error as error:  # as SQLAlchemy would, so that the store reports it like any other
        raise DBAPIError.instance(statement, None, error, psycopg.Error) from error
