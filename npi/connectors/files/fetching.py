"""Going through a source's files. One that cannot be read stops no other."""

import errno
import io
import os
import re
import stat
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from npi.connectors.allowlist import Folders, allowed_folders
from npi.connectors.files.finding import ROTATION, Found, Search, unreadable
from npi.connectors.files.reading import Cursor, OpenFile, stamp_of, waiting
from npi.connectors.pull import Delivery, Pull, failure, key_of
from npi.formats.input_file import InputFile
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.program.sources import FilesSource

QUIET = timedelta(minutes=5)
"""A file that has not changed for this long is taken to be finished."""
_WRONG_CLOCK = timedelta(hours=1)
"""So is a file dated this far ahead: waiting for its time to come could hide a failure for long."""

_PASS_THROUGH = os.O_DIRECTORY | getattr(os, "O_PATH", os.O_RDONLY)


def fetch_files(source: FilesSource, pull: Pull) -> Iterator[Delivery]:
    search = Search(allowed_folders())
    files = search.files(source.path)
    if search.failures:
        yield Delivery(failures=search.failures)
    elif not files:
        raise failure("no-files", f"No file matches {source.path}", "Check the pattern and the mount.")
    follower = _Follower(source, pull, search.folders)
    for found in files:
        yield from follower.read_new(found)
    if not search.failures and (gone := pull.cursors.keys() - map(_key, files)):
        yield Delivery(cursors=dict.fromkeys(gone))


class _Follower:
    def __init__(self, source: FilesSource, pull: Pull, folders: Folders) -> None:
        self._source, self._pull, self._folders = source, pull, folders
        self._cursors = {key: Cursor.of_text(text) for key, text in pull.cursors.items()}
        self._families: defaultdict[str, list[Cursor]] = defaultdict(list)
        for cursor in self._cursors.values():
            self._families[cursor.family].append(cursor)

    def read_new(self, found: Found) -> Iterator[Delivery]:
        known = self._cursors.get(_key(found))
        if known and known.stamp == stamp_of(found.stat):
            return
        try:
            with opened(found.path, self._folders) as descriptor:
                yield from self._read(found, descriptor)
        except FileNotFoundError:
            return  # it was rotated just now, and the next sync finds it under its new name
        except OSError as error:
            yield Delivery(failures=[unreadable(found.path, error)])
        except InputError as error:
            yield Delivery(failures=_placed(error.diagnostics, found.path))

    def _read(self, found: Found, descriptor: int) -> Iterator[Delivery]:
        file = self._file(found, descriptor)
        try:
            if file.source.head.strip():  # an empty file is what rotation leaves
                yield from filter(self._has_changes, file.read_new(self._families[file.family]))
        except InputError as error:
            if file.stamp or error.diagnostics[0].code == "too-large":  # waiting will not fix that
                raise
            yield Delivery([waiting(file.source.name, f"So far: {error.diagnostics[0].at(None)}")])

    def _file(self, found: Found, descriptor: int) -> OpenFile:
        status, now = os.fstat(descriptor), self._pull.now
        age = now.timestamp() - status.st_mtime
        quiet = not -_WRONG_CLOCK.total_seconds() < age < QUIET.total_seconds()
        modified = datetime.fromtimestamp(max(0, status.st_mtime), UTC) if age > 0 else now
        stem = re.sub(f"{ROTATION}$", "", str(found.path), count=1)
        return OpenFile(
            snapshot(str(found.path), descriptor, status.st_size),
            replace(self._pull.supplied(self._source, **found.fields), time=modified),
            self._pull.program.zone,
            modified,
            _key(found),
            family=key_of(stem, dict(found.fields)),
            stamp=stamp_of(status) if quiet else "",
            read_before=_key(found) in self._cursors,
        )

    def _has_changes(self, delivery: Delivery) -> bool:
        return bool(delivery.items) or not delivery.cursors.items() <= self._pull.cursors.items()


def _key(found: Found) -> str:
    return key_of(str(found.path))


def _placed(diagnostics: Sequence[Diagnostic], path: Path) -> list[Diagnostic]:
    return [each if each.file else each.at(str(path)) for each in diagnostics]


class _Snapshot(io.RawIOBase):
    """An open file up to the size that it had, with a position of its own."""

    def __init__(self, descriptor: int, size: int) -> None:
        self._descriptor, self._size, self._position = descriptor, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        room = memoryview(buffer)[: max(0, self._size - self._position)]
        read = os.preadv(self._descriptor, [room], self._position)
        self._position += read
        return read


@contextmanager
def opened(path: Path, folders: Folders) -> Iterator[int]:
    """Opens one folder at a time and follows no link, in case one was added since the path was checked."""
    real = folders.resolve(path)
    descriptor = os.open(real.anchor, _PASS_THROUGH)
    try:
        for depth, part in enumerate(real.parts[1:], start=2):
            flags = os.O_RDONLY | os.O_NONBLOCK if depth == len(real.parts) else _PASS_THROUGH
            descriptor, outer = os.open(part, flags | os.O_NOFOLLOW, dir_fd=descriptor), descriptor
            os.close(outer)
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "it is not a plain file")
        yield descriptor
    finally:
        os.close(descriptor)


def snapshot(name: str, descriptor: int, size: int) -> InputFile:
    return InputFile(name, lambda: io.BufferedReader(_Snapshot(descriptor, size)))
