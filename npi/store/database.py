"""Opening a store, and its transactions."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, event, exc, make_url
from sqlmodel import Session, create_engine

from npi.model.diagnostics import Diagnostic, InputError, NpiError
from npi.store.schema import bring_up_to_date


class StoreUnavailable(NpiError):
    """The database is busy, full or out of reach. Nothing was changed, and a retry is safe."""


class Store:
    def __init__(self, url: str) -> None:
        self.engine = _engine(url)
        with self._errors():
            bring_up_to_date(self.engine)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._errors(), Session(self.engine) as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """Commits at the end, or changes nothing."""
        with self._errors(), Session(self.engine.execution_options(write=True)) as session, session.begin():
            yield session

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (exc.IntegrityError, exc.ProgrammingError):
            raise
        except exc.DatabaseError as error:
            cause = str(error.orig).partition("\n")[0]
            raise StoreUnavailable(f"The store cannot be used: {cause}. Nothing was changed.") from error


def _engine(url: str) -> Engine:
    try:
        parsed = make_url(url)
    except exc.ArgumentError:
        remedy = "Write it like sqlite:///npi.db or postgresql://user@host/npi."
        raise InputError(
            Diagnostic("bad-setting", "NPI_DATABASE_URL is not a database URL", remedy)
        ) from None
    if parsed.get_backend_name() != "sqlite":
        return create_engine(parsed.set(drivername="postgresql+psycopg"), pool_pre_ping=True)
    if parsed.database:
        Path(parsed.database).parent.mkdir(parents=True, exist_ok=True)
    engine = create_engine(parsed, connect_args={"timeout": 30})
    event.listen(engine, "connect", _set_up_sqlite)
    event.listen(engine, "begin", _begin_sqlite)
    return engine


def _set_up_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # the driver's own transactions lose concurrent updates
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    connection.exec_driver_sql(
        "BEGIN IMMEDIATE" if connection.get_execution_options().get("write") else "BEGIN"
    )
