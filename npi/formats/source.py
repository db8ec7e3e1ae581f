"""A file's bytes, wherever they came from, and their text."""

import codecs
import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO

from npi.model.diagnostics import Diagnostic, InputError

MOST_WHOLE_BYTES = 256 * 2**20
_HEAD_BYTES = 256 * 2**10
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


@dataclass(frozen=True)
class Source:
    """Gzip is unpacked, and line ends become `\\n`."""

    name: str
    opener: Callable[[], IO[bytes]]

    @classmethod
    def of_path(cls, path: Path) -> "Source":
        return cls(str(path), lambda: path.open("rb"))

    @classmethod
    def of_bytes(cls, name: str, data: bytes) -> "Source":
        return cls(name, lambda: io.BytesIO(data))

    def error(self, code: str, message: str, remedy: str = "", line: int | None = None) -> InputError:
        return InputError(Diagnostic(code, message, remedy, self.name, line))

    @contextmanager
    def open(self) -> Iterator[io.BufferedIOBase]:
        try:
            with self.opener() as stream:
                zipped = stream.read(2) == b"\x1f\x8b"
                stream.seek(0)
                assert isinstance(stream, io.BufferedIOBase)
                yield gzip.GzipFile(fileobj=stream) if zipped else stream
        except (OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise self.error("unreadable", f"It cannot be read: {cause}", "Check the file.") from None

    @cached_property
    def head_bytes(self) -> bytes:
        with self.open() as stream:
            return stream.read(_HEAD_BYTES)

    @cached_property
    def head(self) -> str:
        """The beginning of the text, by which a format is recognised."""
        return _with_newlines(self.head_bytes.decode(self._unicode_form, errors="replace"))

    def bytes(self) -> bytes:
        with self.open() as stream:
            data = stream.read(MOST_WHOLE_BYTES + 1)
        if len(data) > MOST_WHOLE_BYTES:
            raise self.error("too-large", f"It is over {MOST_WHOLE_BYTES >> 20} MB", "Split it.")
        return data

    def text(self) -> str:
        data = self.bytes()
        try:
            return _with_newlines(data.decode(self._unicode_form))
        except UnicodeDecodeError:
            return _with_newlines(data.decode("cp1252", errors="replace"))

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered from 1, without holding the file in memory."""
        with self.open() as stream:
            text = io.TextIOWrapper(stream, self._unicode_form, errors="replace")  # type: ignore[type-var]
            yield from enumerate(text, start=1)

    @property
    def _unicode_form(self) -> str:
        return next((form for mark, form in _MARKS if self.head_bytes.startswith(mark)), "utf-8-sig")


def _with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
