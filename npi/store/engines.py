"""Connecting to SQLite or PostgreSQL, each set up so that concurrent writers lose nothing."""

import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, make_url

from npi.model.diagnostics import Diagnostic, InputError

LOCK_WAIT_SECONDS = 30


def engine_for(url: str) -> Engine:
    try:
        parsed = make_url(url)
    except (exc.ArgumentError, ValueError):
        raise _bad_url("is not a database URL") from None
    if parsed.get_backend_name() in ("postgresql", "postgres"):
        return _postgresql(parsed)
    if parsed.get_backend_name() != "sqlite":
        raise _bad_url(f"names {parsed.get_backend_name()}, and npi runs on SQLite or PostgreSQL")
    if parsed.host or parsed.query or parsed.database in (None, "", ":memory:"):
        raise _bad_url("must name a file after three slashes, and nothing else")
    try:
        path = Path(str(parsed.database)).expanduser()
    except RuntimeError:
        raise _bad_url("names a home folder that is not known") from None
    return _sqlite(path)


def use_write_ahead_log(engine: Engine) -> None:
    """Lets SQLite's readers and its writer work at once. The file keeps the setting."""
    if engine.dialect.name != "sqlite":
        return
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    with closing(engine.raw_connection()) as connection:
        while True:
            try:
                connection.cursor().execute("PRAGMA journal_mode=WAL").close()
                return
            except sqlite3.OperationalError as error:
                # Of all statements, this one does not wait for a lock by itself.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise exc.OperationalError(None, None, error) from error
                time.sleep(0.01)


def _bad_url(fault: str) -> InputError:
    remedy = "Write it like sqlite:////var/lib/npi/npi.db or postgresql://user@host/npi."
    return InputError(Diagnostic("bad-setting", f"NPI_DATABASE_URL {fault}", remedy))


def _writes(connection: Connection) -> bool:
    return bool(connection.get_execution_options().get("write"))


def _postgresql(url: URL) -> Engine:
    url = url.set(drivername="postgresql+psycopg", query={"connect_timeout": "10", **url.query})
    # Nothing may outlive a transaction, as a pooler may run the next one in another session.
    options = {"client_encoding": "utf8", "prepare_threshold": None}
    engine = create_engine(url, pool_pre_ping=True, max_overflow=25, connect_args=options)
    event.listen(engine, "begin", _begin_postgresql)
    return engine


def _begin_postgresql(connection: Connection) -> None:
    """A reader sees one snapshot. A writer takes a lock, and must then see all that was committed before."""
    level = "READ COMMITTED" if _writes(connection) else "REPEATABLE READ"
    connection.exec_driver_sql(
        f"SET TRANSACTION ISOLATION LEVEL {level}; SET LOCAL lock_timeout = '{LOCK_WAIT_SECONDS}s'"
    )


def _sqlite(path: Path) -> Engine:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            path.touch(mode=0o600, exist_ok=False)  # SQLite gives its side files the same mode
    except OSError as error:
        raise _bad_url(f"names {path}, which cannot be created: {error.strerror}") from None
    url = URL.create("sqlite", database=str(path))
    engine = create_engine(url, max_overflow=-1, connect_args={"timeout": LOCK_WAIT_SECONDS})
    event.listen(engine, "connect", _set_up_sqlite)
    event.listen(engine, "begin", _begin_sqlite)
    return engine


def _set_up_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # the driver's own transactions lose concurrent updates
    for pragma in ("synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    connection.exec_driver_sql("BEGIN IMMEDIATE" if _writes(connection) else "BEGIN")
