"""Advisory locks, for work that has no row to lock."""

from enum import IntEnum

from sqlalchemy import Connection, func, select


class Lock(IntEnum):
    SCHEMA = 0x6E706901
    ACCOUNTS = 0x6E706902
    NEW_PROGRAM = 0x6E706903
    OUTBOX = 0x6E706904


def hold(connection: Connection, lock: Lock) -> None:
    """Until the writing transaction ends. SQLite has one writer at a time already."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(lock.value)))
