"""How far a file has been read. A file is identified by content, since names and inodes are reused."""

import io
import os
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

import orjson

_PIECE_BYTES = 2**20


class Cursor(NamedTuple):
    family: str
    """Shared by a file and its rotated copies."""
    form: str = ""
    length: int = 0
    """Of what has been read, unpacked."""
    lines: int = 0
    digest: str = sha256().hexdigest()
    stamp: str = ""
    """Set once the file has been read to its end and is quiet. While it holds, the file is not opened."""

    @classmethod
    def of_text(cls, text: str) -> "Cursor":
        return cls(*orjson.loads(text))

    @property
    def text(self) -> str:
        return orjson.dumps(tuple(self)).decode()


def stamp_of(stat: os.stat_result) -> str:
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


class Progress:
    """A place in one file."""

    def __init__(self, start: Cursor) -> None:
        self.cursor, self._hash = start, sha256()

    def skip_known(self, stream: io.BufferedIOBase, known: Iterable[Cursor]) -> None:
        """Leaves the stream after the longest of the known texts that it begins with."""
        running = sha256()
        for cursor in sorted(known, key=lambda each: each.length):
            while piece := stream.read(min(_PIECE_BYTES, cursor.length - stream.tell())):
                running.update(piece)
            if (cursor.form, cursor.digest) == (self.cursor.form, running.hexdigest()):
                self.cursor, self._hash = cursor._replace(stamp=""), running.copy()
        stream.seek(self.cursor.length)

    def advance(self, data: bytes) -> None:
        self._hash.update(data)
        self.cursor = self.cursor._replace(
            length=self.cursor.length + len(data),
            lines=self.cursor.lines + data.count(b"\n"),
            digest=self._hash.hexdigest(),
        )
