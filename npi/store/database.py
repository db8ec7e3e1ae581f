"""Opening a store, and its transactions."""

import weakref
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from sqlalchemy import exc
from sqlmodel import Session

from npi.model.diagnostics import Diagnostic, InputError, NotText, NpiError
from npi.store.engines import engine_for
from npi.store.locks import WriterQueue, hold_deliveries, try_file_lock, try_work_lock
from npi.store.schema import bring_up_to_date, require_current

_INSUFFICIENT_PRIVILEGE = "42501"


class StoreUnavailable(NpiError):
    """The database is busy, full or out of reach."""

    def __init__(self, cause: str, outcome: str = "Nothing was changed.") -> None:
        super().__init__(cause, outcome)
        self.cause, self.outcome = cause, outcome

    def __str__(self) -> str:
        return f"The store cannot be used: {self.cause.rstrip('.')}. {self.outcome}"

    def public_text(self) -> str:
        """The cause may name the database's host and user."""
        return f"The store is busy or out of reach. {self.outcome} Try again shortly."


class Store:
    """A SQLite or PostgreSQL database, migrated on opening."""

    def __init__(self, url: str) -> None:
        self.engine = engine_for(url)
        # SQLite keeps the newest changes in a second file until its last connection closes.
        weakref.finalize(self, self.engine.dispose)
        self._writer = self.engine.execution_options(write=True)
        try:
            with _translated_errors():
                bring_up_to_date(self.engine)
        except NpiError:
            self.close()
            raise
        is_sqlite = self.engine.dialect.name == "sqlite"
        self._queue = WriterQueue(Path(str(self.engine.url.database))) if is_sqlite else None

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """Sees one snapshot throughout."""
        with _translated_errors(), Session(self.engine) as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """Commits at the end, or changes nothing."""
        turn = self._queue.ahead_of_deliveries() if self._queue else nullcontext()
        with _translated_errors(), turn, Session(self._writer) as session:
            require_current(session.connection())
            yield session
            _commit(session)

    @contextmanager
    def delivering(self, program_id: str) -> Iterator[Session]:
        """Like `writing`, but behind all other changes, and with no other delivery to the program."""
        turn = self._queue.as_delivery() if self._queue else nullcontext()
        # The session keeps one connection, and so its settings, through `give_way`.
        with _translated_errors(), turn, self._writer.connect() as connection, Session(connection) as session:
            if not self._queue:
                hold_deliveries(session.connection(), program_id)
            require_current(session.connection())
            yield session
            _commit(session)

    def others_wait(self) -> bool:
        """For the delivery that is writing. On PostgreSQL nobody does."""
        return self._queue is not None and self._queue.others_wait()

    def give_way(self, delivery: Session) -> None:
        """Commits what it has written so far, and goes on once the others are done."""
        assert self._queue is not None
        _commit(delivery)
        self._queue.let_others_pass()
        require_current(delivery.connection())

    @contextmanager
    def worker_turn(self) -> Iterator[bool]:
        """Whether this process may work. SQLite has one worker at a time, and PostgreSQL any number."""
        turn = (
            try_file_lock(Path(str(self.engine.url.database)), "worker") if self._queue else nullcontext(True)
        )
        with _translated_errors(), turn as ours:
            yield ours

    @contextmanager
    def claiming(self, work: str) -> Iterator[bool]:
        """Within a `worker_turn`: False if another worker is doing that work."""
        if self._queue:
            yield True
            return
        with (
            _translated_errors(),
            self._writer.connect() as connection,
            try_work_lock(connection, work) as ours,
        ):
            yield ours

    def check(self) -> None:
        with self.reading() as session:
            require_current(session.connection())

    def close(self) -> None:
        self.engine.dispose()


def _commit(session: Session) -> None:
    session.flush()
    try:
        session.commit()
    except exc.DBAPIError as error:
        if error.connection_invalidated:
            raise StoreUnavailable(_cause(error), "Check whether the change was saved.") from error
        raise


@contextmanager
def _translated_errors() -> Iterator[None]:
    try:
        yield
    except exc.TimeoutError as error:
        raise StoreUnavailable("all its connections are in use") from error
    except UnicodeEncodeError as error:
        raise NotText(error) from None
    except exc.DataError as error:
        raise InputError(Diagnostic("not-storable", f"A value cannot be stored: {_cause(error)}")) from error
    except exc.DBAPIError as error:
        our_fault = isinstance(error, exc.IntegrityError | exc.ProgrammingError)
        if our_fault and getattr(error.orig, "sqlstate", None) != _INSUFFICIENT_PRIVILEGE:
            raise
        raise StoreUnavailable(_cause(error)) from error


def _cause(error: exc.DBAPIError) -> str:
    return str(error.orig).partition("\n")[0]
