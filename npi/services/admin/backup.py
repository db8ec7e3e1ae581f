"""Backing up and restoring. A backup is a gzipped SQLite store, so an old one is migrated like any store."""

import gzip
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import URL, exc
from sqlmodel import Session

from npi.model.diagnostics import Diagnostic, InputError, Refused
from npi.services.admin.audit import first_evidence_fault, first_fault
from npi.services.auth.permissions import require_operator
from npi.services.state.context import Context
from npi.services.state.transaction import ProgramTransaction
from npi.store.copying import is_empty, note_restore, replace_contents
from npi.store.database import Store
from npi.store.heads import ledger_heads
from npi.store.locks import Lock, hold, try_file_lock
from npi.store.programs import program_ids

_SQLITE_HEADER = b"SQLite format 3\0"
_IN_USE = "in-use"
_FROM_BACKUP = "Give a file that `npi backup` wrote."


@dataclass(frozen=True)
class Copied:
    rows: int
    newest_hashes: dict[str, str]
    """Of each program's ledger."""
    faults: dict[str, str]
    """The first that an audit finds in each program whose records were altered."""


def back_up(context: Context, path: Path) -> Copied:
    """One snapshot, while others go on working. The file appears whole or not at all."""
    require_operator(context.caller, "back up the store")
    with _file_errors(path, "cannot be written"):
        if os.path.lexists(path):
            raise _bad_file(path, "It already exists", "Choose a new name: a backup replaces nothing.")
        with _temporary_store(path.parent, ".npi-backup-") as plain:
            packed, made = plain.with_name("packed"), context.clock()
            with context.store.reading() as source, _opened(plain) as copy, copy.writing() as target:
                if is_empty(source.connection()):
                    raise Refused("The store is empty, so no backup was made. Check NPI_DATABASE_URL.")
                copied = _copy(context, source, target)
            _pack(plain, packed, made)
            packed.rename(path)
    return copied


def restore(context: Context, path: Path) -> Copied:
    """Only into an empty store, and in one transaction."""
    require_operator(context.caller, "restore a backup")
    with _temporary_store(Path(tempfile.gettempdir()), "npi-restore-") as plain:
        made = _unpack(path, plain)
        with _opened(plain) as backup, backup.reading() as source, context.store.writing() as target:
            if is_empty(source.connection()):
                raise _bad_file(path, "It holds no program and no account", _FROM_BACKUP)
            hold(target.connection(), Lock.ACCOUNTS)
            hold(target.connection(), Lock.NEW_PROGRAM)
            if not is_empty(target.connection()):
                raise Refused("The store is not empty. Set NPI_DATABASE_URL to a new one, and restore there.")
            copied = _copy(context, source, target)
            for program_id in copied.newest_hashes:
                note_restore(target, program_id, made, context.clock())
            return copied


@contextmanager
def _temporary_store(parent: Path, prefix: str) -> Iterator[Path]:
    """A path in a new folder. First clears the folders of runs that were killed, whose locks are free."""
    for lock in list(parent.glob(f"{prefix}*/store-{_IN_USE}")):
        left = lock.with_name("store")
        # A run makes its store only once it has the lock. Another user's folder cannot be opened.
        with suppress(OSError, exc.OperationalError):
            if left.exists() and not left.parent.is_symlink() and _is_abandoned(left):
                shutil.rmtree(left.parent)
    with (
        tempfile.TemporaryDirectory(dir=parent, prefix=prefix) as folder,
        try_file_lock(plain := Path(folder, "store"), _IN_USE),
    ):
        yield plain


def _is_abandoned(store: Path) -> bool:
    with try_file_lock(store, _IN_USE) as free:
        return free


def _copy(context: Context, source: Session, target: Session) -> Copied:
    rows = replace_contents(source.connection(), target.connection())
    return Copied(rows, ledger_heads(target), dict(_faults(context, target)))


def _faults(context: Context, session: Session) -> Iterator[tuple[str, str]]:
    for program_id in program_ids(session):
        tx = ProgramTransaction(context, session, program_id, verify=True)
        if not (tx.entries or tx.ledger.fault):
            yield program_id, "It has no entries"
        elif fault := first_fault(tx) or first_evidence_fault(tx):
            yield program_id, fault.text


def _opened(path: Path) -> closing[Store]:
    return closing(Store(URL.create("sqlite", database=str(path)).render_as_string()))


def _pack(plain: Path, packed: Path, made: datetime) -> None:
    packed.touch(mode=0o600)
    with plain.open("rb") as source, packed.open("wb") as file:
        with gzip.GzipFile("npi.db", "wb", compresslevel=3, fileobj=file, mtime=made.timestamp()) as target:
            shutil.copyfileobj(source, target)
        file.flush()
        os.fsync(file.fileno())


def _unpack(path: Path, plain: Path) -> datetime:
    """When it was made: as its gzip header says, or else as the file does."""
    with _file_errors(path, "cannot be unpacked"), gzip.open(path) as source, plain.open("wb") as target:
        try:
            if source.read(len(_SQLITE_HEADER)) != _SQLITE_HEADER:
                raise gzip.BadGzipFile
            target.write(_SQLITE_HEADER)
            shutil.copyfileobj(source, target)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise _bad_file(path, "It is damaged, cut short or not a backup", _FROM_BACKUP) from None
        return datetime.fromtimestamp(source.mtime or path.stat().st_mtime, UTC)


@contextmanager
def _file_errors(path: Path, fault: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _bad_file(path, f"It {fault}: {error.strerror}", "Check the path and the free space.") from None


def _bad_file(path: Path, fault: str, remedy: str) -> InputError:
    return InputError(Diagnostic("bad-backup", fault, remedy, str(path)))
