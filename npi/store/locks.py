"""Advisory locks, for work that has no row to lock."""

import os
import sqlite3
import stat
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from enum import IntEnum
from pathlib import Path
from zlib import crc32

from sqlalchemy import Connection, exc, func, select

from npi.store import engines

DELIVERY_WAIT_SECONDS = 120
"""How long a delivery waits for those ahead of it."""
_MAX_YIELD_SECONDS = 1
"""A steady stream of other changes slows a delivery, and does not stop it."""
_POLL_SECONDS = 0.002


class Lock(IntEnum):
    SCHEMA = 0x6E706901
    ACCOUNTS = 0x6E706902
    NEW_PROGRAM = 0x6E706903
    OUTBOX = 0x6E706904
    DELIVERIES = 0x6E706905
    WORK = 0x6E706906
    JOURNAL = 0x6E706907


def hold(connection: Connection, lock: Lock) -> None:
    """Until the writing transaction ends. SQLite has one writer at a time already."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(lock.value)))


def hold_deliveries(connection: Connection, program_id: str) -> None:
    """On PostgreSQL: keeps the program's other deliveries out until the transaction ends."""
    connection.exec_driver_sql(
        f"SET LOCAL lock_timeout = '{DELIVERY_WAIT_SECONDS}s'; "
        f"SELECT pg_advisory_xact_lock({Lock.DELIVERIES:d}, {crc32(program_id.encode()) >> 1}); "
        f"SET LOCAL lock_timeout = '{engines.LOCK_WAIT_SECONDS}s'"
    )


@contextmanager
def try_work_lock(connection: Connection, name: str) -> Iterator[bool]:
    """On PostgreSQL: False if another worker has it. It ends with the block, or with the connection.

    A transaction holds it, since a pooler keeps no session. At READ COMMITTED, and with no bound parameter,
    that transaction keeps no snapshot and so does not hold up vacuuming.
    """
    with connection.begin():
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
        key = f"{Lock.WORK:d}, {crc32(name.encode()) >> 1}"
        yield bool(connection.exec_driver_sql(f"SELECT pg_try_advisory_xact_lock({key})").scalar())


@contextmanager
def try_file_lock(database: Path, name: str) -> Iterator[bool]:
    """False if another process holds it. It is the file `DATABASE-NAME`."""
    connection = _FileLock(database, name).acquire(_FileLock.EXCLUSIVE, 0)
    with closing(connection) if connection else nullcontext():
        yield connection is not None


class WriterQueue:
    """Orders SQLite's writers across threads and processes: one delivery at a time, and all others first.

    SQLite itself keeps no queue. A waiting writer sleeps and retries, so a stream of deliveries starves it.
    """

    def __init__(self, database: Path) -> None:
        self._deliveries, self._waiting = _FileLock(database, "deliveries"), _FileLock(database, "waiting")

    @contextmanager
    def ahead_of_deliveries(self) -> Iterator[None]:
        with self._waiting.held(_FileLock.SHARED, engines.LOCK_WAIT_SECONDS):
            yield

    @contextmanager
    def as_delivery(self) -> Iterator[None]:
        with self._deliveries.held(_FileLock.EXCLUSIVE, DELIVERY_WAIT_SECONDS):
            self.let_others_pass()
            yield

    def others_wait(self) -> bool:
        return not self._waiting.is_free(within=0)

    def let_others_pass(self) -> None:
        self._waiting.is_free(within=min(_MAX_YIELD_SECONDS, engines.LOCK_WAIT_SECONDS))


class _FileLock:
    """An empty SQLite file. Its locks work wherever the store's do, and end with their process."""

    SHARED = "BEGIN; SELECT count(*) FROM sqlite_master"
    EXCLUSIVE = "PRAGMA journal_mode=OFF; BEGIN EXCLUSIVE"

    def __init__(self, database: Path, name: str) -> None:
        self._path = Path(f"{database.resolve()}-{name}")
        # Like SQLite's own side files, it is open to whoever may write the store, even if root made it.
        with suppress(OSError):
            self._path.touch(mode=0o600, exist_ok=False)
            like = database.stat()
            self._path.chmod(stat.S_IMODE(like.st_mode))
            if os.name == "posix":
                os.chown(self._path, like.st_uid if os.geteuid() == 0 else -1, like.st_gid)

    @contextmanager
    def held(self, mode: str, wait_seconds: float) -> Iterator[None]:
        connection = self.acquire(mode, wait_seconds)
        if connection is None:
            raise exc.OperationalError(None, None, sqlite3.OperationalError("database is locked"))
        with closing(connection):
            yield

    def is_free(self, within: float) -> bool:
        if connection := self.acquire(self.EXCLUSIVE, within):
            connection.close()
        return connection is not None

    def acquire(self, mode: str, wait_seconds: float) -> sqlite3.Connection | None:
        """Closing the connection releases the lock. SQLite's own wait would sleep 100 ms at a time."""
        deadline = time.monotonic() + wait_seconds
        while True:
            connection = None
            try:
                connection = sqlite3.connect(self._path, timeout=0, isolation_level=None)
                connection.executescript(mode)
                return connection
            except sqlite3.Error as error:
                if connection:
                    connection.close()
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    cause = sqlite3.OperationalError(f"{self._path}: {error}")
                    raise exc.OperationalError(None, None, cause) from error
            if time.monotonic() >= deadline:
                return None
            time.sleep(_POLL_SECONDS)
