"""A file's bytes, wherever they came from, and their text."""

import gzip
import io
import os
import tempfile
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from propcache.api import cached_property

from npi.formats.encodings import code_page, is_mostly_utf8, unicode_form
from npi.model.diagnostics import Diagnostic, InputError

MAX_WHOLE_BYTES = 256 * 2**20
MAX_LINE_CHARACTERS = 64 * 2**20
MAX_UNPACKED_BYTES = 16 * 2**30
MAX_PACKING_RATIO = 500
"""Applies past `MAX_WHOLE_BYTES`. Logs pack about twenty to one."""
_HEAD_BYTES = 256 * 2**10
_SCAN_BYTES = 2**20


@dataclass(frozen=True)
class InputFile:
    """Gzip is unpacked, and line ends become `\\n`."""

    name: str
    opener: Callable[[], IO[bytes]]

    @classmethod
    def of_path(cls, path: Path) -> "InputFile":
        return cls(str(path), _Reopening(path))

    @classmethod
    def of_bytes(cls, name: str, data: bytes) -> "InputFile":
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
                yield _Unpacking(stream) if zipped else stream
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
        data = self.head_bytes
        encoding = unicode_form(data) or ("utf-8" if is_mostly_utf8(data) else self.encoding)
        return _with_newlines(data.decode(encoding, errors="replace"))

    @cached_property
    def encoding(self) -> str:
        """The first text beyond ASCII decides, however far in it comes."""
        if form := unicode_form(self.head_bytes):
            return form
        with self.open() as stream:
            for _ in range(MAX_WHOLE_BYTES // _SCAN_BYTES):
                if not (data := stream.read(_SCAN_BYTES)):
                    break
                if not data.isascii():
                    data += stream.read(_SCAN_BYTES)
                    return "utf-8" if is_mostly_utf8(data) else code_page(data)
        return "utf-8"

    def bytes(self) -> bytes:
        with self.open() as stream:
            data = stream.read(MAX_WHOLE_BYTES + 1)
        if len(data) > MAX_WHOLE_BYTES:
            raise self.error("too-large", f"It is over {MAX_WHOLE_BYTES >> 20} MB", "Split it.")
        return data

    def text(self) -> str:
        return _with_newlines(self.bytes().decode(self.encoding, errors="replace"))

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered from 1, without holding the file in memory."""
        with self.open() as stream:
            text = io.TextIOWrapper(stream, self.encoding, errors="replace")  # type: ignore[type-var]
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE_CHARACTERS), ""), start=1):
                if len(line) == MAX_LINE_CHARACTERS:
                    message = f"This line is over {MAX_LINE_CHARACTERS >> 20} MB long"
                    raise self.error("too-large", message, "Check the file, or split it.", number)
                yield number, line


class _Reopening:
    """Readers open a file several times. A pipe can be read only once, and so is copied to a file."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __call__(self) -> IO[bytes]:
        stream = self._path.open("rb")
        if stream.seekable():
            return stream
        handle, name = tempfile.mkstemp(prefix="npi-pipe-")
        weakref.finalize(self, os.remove, name)
        with stream, os.fdopen(handle, "wb") as copy:
            while data := stream.read(_SCAN_BYTES):
                copy.write(data)
                if copy.tell() > MAX_UNPACKED_BYTES:
                    raise OSError(f"it goes on for over {MAX_UNPACKED_BYTES >> 30} GB")
        self._path = Path(name)
        return self()


class _Unpacking(gzip.GzipFile):
    def __init__(self, packed: io.BufferedIOBase) -> None:
        super().__init__(fileobj=packed, mode="rb")
        self._packed, self._unpacked = packed, 0

    def read1(self, size: int = -1) -> bytes:
        data = super().read1(size)
        self._unpacked += len(data)
        if self._unpacked > MAX_WHOLE_BYTES and self._unpacked > min(
            MAX_UNPACKED_BYTES, MAX_PACKING_RATIO * self._packed.tell()
        ):
            raise OSError(
                f"it unpacks to over {MAX_UNPACKED_BYTES >> 30} GB, or {MAX_PACKING_RATIO} times its size"
            )
        return data


def _with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
