"""What is new in one file, which may still be being written.

A file is identified by content, since names and inodes are reused.
"""

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from hashlib import sha256
from typing import NamedTuple

import orjson

from npi.connectors.pull import Delivery, bounded_list
from npi.formats.evidence import Format, Supplied, format_of, read_results
from npi.formats.evidence.feed import Item
from npi.formats.input_file import MAX_LINE_CHARACTERS, InputFile
from npi.model.diagnostics import Diagnostic
from npi.model.evidence.results import Result

_PIECE_BYTES = 2**20

PIECE_BYTES = 8 * 2**20
_ADVERSE = ("warn", "fail", "error")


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


@dataclass(frozen=True)
class OpenFile:
    """A source's file during one sync."""

    source: InputFile
    supplied: Supplied
    zone: tzinfo
    modified: datetime
    key: str
    family: str
    stamp: str
    """Empty until the file is quiet."""
    read_before: bool

    def read_new(self, known: Sequence[Cursor]) -> Iterator[Delivery]:
        """`known` are the cursors of its family."""
        form = format_of(self.source)
        progress = Progress(Cursor(self.family, form.name))
        # UTF-16, which has zero bytes from its first character on, cannot be split at the byte of a line end.
        by_line = form.by_line and b"\0" not in self.source.head_bytes[:4]
        with self.source.open() as stream:
            progress.skip_known(stream, known)
            if by_line:
                yield from self._appended(form, stream, progress)
                return
            changed = bool(stream.read(1))
        yield self._whole(form, progress) if changed else self._delivery([], progress, self.stamp)

    def _appended(self, form: Format, stream: io.BufferedIOBase, progress: Progress) -> Iterator[Delivery]:
        rest = b""
        while piece := stream.read(PIECE_BYTES):
            lines, rest = _split(rest + piece)
            if len(rest) > MAX_LINE_CHARACTERS:
                raise self.source.error("too-large", "A line never ends", "Check the file.")
            items = self._read(form, lines, progress.cursor.lines + 1)
            progress.advance(lines)
            yield self._delivery(items, progress, rewritten=self.read_before)
        # The cursor stays before an unended line. These formats are JSON, so half a line gives no result.
        items = self._read(form, rest, progress.cursor.lines + 1)
        if not self.stamp:
            items = [item for item in items if isinstance(item, Result)]
        yield self._delivery(items, progress, self.stamp)

    def _whole(self, form: Format, progress: Progress) -> Delivery:
        data = self.source.bytes()
        ended = data if self.stamp or _looks_complete(data) else _split(data)[0]
        items = bounded_list(
            read_results(InputFile.of_bytes(self.source.name, ended), self.supplied, self.zone)
        )
        kept = items if self.stamp else _without_unfinished(items, form)
        rewritten = self.read_before and not progress.cursor.length
        if len(kept) == len(items) and len(ended) == len(data):
            progress.advance(data[progress.cursor.length :])
            return self._delivery(items, progress, self.stamp, rewritten)
        # Short of the end, so that the file is read again though it may not change.
        progress.advance(data[progress.cursor.length : -1])
        return self._delivery([*kept, waiting(self.source.name)], progress, rewritten=rewritten)

    def _read(self, form: Format, lines: bytes, first_line: int) -> list[Item]:
        piece = InputFile.of_bytes(self.source.name, lines)
        return bounded_list(read_results(piece, self.supplied, self.zone, form, first_line))

    def _delivery(
        self, items: list[Item], progress: Progress, stamp: str = "", rewritten: bool = False
    ) -> Delivery:
        if rewritten:
            items = [self._dated_if_adverse(item) for item in items]
        undated = any(isinstance(item, Result) and not item.time for item in items)
        cursor = progress.cursor._replace(stamp=stamp)
        return Delivery(items, {self.key: cursor.text}, self.modified if undated else None)

    def _dated_if_adverse(self, item: Item) -> Item:
        """The store dates a run by the first time that it saw its text. A failure that recurs is new."""
        if isinstance(item, Result) and not item.time and item.status in _ADVERSE:
            return item._replace(time=self.modified)
        return item


def waiting(name: str, cause: str = "") -> Diagnostic:
    message = "It may still be being written, so the rest waits for a later sync"
    return Diagnostic("unfinished", message, cause, name, severity="note")


def _split(data: bytes) -> tuple[bytes, bytes]:
    """The whole lines, and the rest."""
    end = data.rfind(b"\n") + 1 or data.rfind(b"\r") + 1
    return data[:end], data[end:]


def _looks_complete(data: bytes) -> bool:
    """JSON, XML and binary files need no last line end, and their readers notice a cut."""
    return data.endswith((b"}", b"]", b">")) or b"\0" in data[:4096]


def _without_unfinished(items: list[Item], form: Format) -> list[Item]:
    """A run that is still going reads as cut off, and would be stored as an error for good."""
    last = _half_report(items) if form.of_reports else list(_unfinished(items, form))
    remarks = [item for item in last if isinstance(item, Diagnostic) and item.severity != "error"]
    remarks = [each for each in remarks if each.code != "partial"]  # that is only the missing end
    return [*items[: len(items) - len(last)], *remarks]


def _half_report(items: list[Item]) -> list[Item]:
    """The last error and what follows it, if none of that passes."""
    for place, item in reversed(list(enumerate(items))):
        if isinstance(item, Diagnostic) and item.severity == "error":
            return items[place:]
        if isinstance(item, Result) and item.status in (None, "pass"):
            break
    return []


def _unfinished(items: list[Item], form: Format) -> Iterator[Item]:
    """The errors at the end, last first. Of each node only the last run can still be going."""
    runs: dict[tuple[str | None, str | None], str | None] = {}
    for item in reversed(items):
        if isinstance(item, Result):
            run = item.check, item.node
            is_earlier = run in runs and (not item.job or runs[run] != item.job)
            if not form.of_runs or item.status != "error" or is_earlier:
                return
            if item.check:
                runs[run] = item.job
        yield item
