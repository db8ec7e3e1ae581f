"""A file's bytes, wherever they came from, and their text."""

import codecs
import gzip
import io
import os
import re
import tempfile
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from propcache.api import cached_property

from npi.model.diagnostics import Diagnostic, InputError

MAX_WHOLE_BYTES = 256 * 2**20
MAX_LINE_CHARACTERS = 64 * 2**20
MAX_UNPACKED_BYTES = 16 * 2**30
MAX_PACKING_RATIO = 500
"""Applies past `MAX_WHOLE_BYTES`. Logs pack about twenty to one."""
_HEAD_BYTES = 256 * 2**10
_SCAN_BYTES = 2**20

ZIP_SIGNATURE = b"PK\x03\x04"
ELF_SIGNATURE = b"\x7fELF"
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"

_NOT_FILE_ENCODINGS = ("idna", "punycode", "unicode-escape", "raw-unicode-escape", "utf-7", "charmap")
# All but the start of a run of ASCII, and the zeros that a crash leaves in a log. Neither shows an encoding.
_FILLER = re.compile(rb"(?<=[\x01-\x7f]{48})(?:[\x01-\x7f]{4})++|(?<=[\x01-\x7f]{8})\x00++|\x00{8,}")
_ENCODING_REMEDY = "Give --encoding a name such as utf-8, utf-16-le, cp1252 or shift_jis, or leave it out."


@dataclass(frozen=True)
class InputFile:
    """A file that a reader can open any number of times. Gzip is unpacked, and line ends become `\\n`."""

    name: str
    opener: Callable[[], IO[bytes]]
    given_encoding: str | None = None
    """From `--encoding`. Without it the encoding is detected."""
    sheets: tuple[str, ...] = ()
    """Of a workbook: the only ones to read."""

    def __post_init__(self) -> None:
        if self.given_encoding and not _is_encoding(self.given_encoding):
            message = f'"{self.given_encoding[:80]}" is not a text encoding'
            raise self.error("unknown-encoding", message, _ENCODING_REMEDY)

    @classmethod
    def of_path(cls, path: Path, encoding: str | None = None) -> "InputFile":
        return cls(str(path), _PathOpener(path), encoding)

    @classmethod
    def of_bytes(cls, name: str, data: bytes, encoding: str | None = None) -> "InputFile":
        return cls(name, lambda: io.BytesIO(data), encoding)

    def error(self, code: str, message: str, remedy: str = "", line: int | None = None) -> InputError:
        return InputError(Diagnostic(code, message, remedy, self.name, line))

    def sheet_place(self, sheet: str) -> str:
        return f'{self.name}, sheet "{sheet}"'

    @contextmanager
    def open(self) -> Iterator[io.BufferedIOBase]:
        try:
            with self.opener() as stream:
                zipped = stream.read(2) == b"\x1f\x8b"
                stream.seek(0)
                assert isinstance(stream, io.BufferedIOBase)
                yield _BoundedGzipFile(stream) if zipped else stream
        except (OSError, EOFError, zlib.error, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise self.error("unreadable", f"It cannot be read: {cause}", "Check the file.") from None

    @cached_property
    def head_bytes(self) -> bytes:
        with self.open() as stream:
            return stream.read(_HEAD_BYTES)

    @cached_property
    def head(self) -> str:
        """The beginning of the text, by which a format is recognised."""
        # Finding the encoding may read far into the file, and ASCII needs none.
        encoding = "ascii" if _is_ascii(self.head_bytes) and not self.given_encoding else self.encoding
        text = _normalized(self.head_bytes.decode(encoding, errors="replace"))
        if self.given_encoding and b"\n" in self.head_bytes and "\n" not in text:
            raise self.error("wrong-encoding", f"It is not in {encoding}", _ENCODING_REMEDY)
        return text

    @cached_property
    def encoding(self) -> str:
        if self.given_encoding or not self._sample:
            return self.given_encoding or "utf-8"
        import chardet  # slow to import, and ASCII needs no guess

        era = chardet.EncodingEra.MODERN_WEB
        guess = chardet.detect(self._sample, encoding_era=era, prefer_superset=True, compat_names=False)
        return guess["encoding"] or "utf-8"  # None for a binary file

    def encoding_notes(self) -> tuple[Diagnostic, ...]:
        """Says when the encoding may be wrong."""
        if "\ufffd" in self._sample.decode(self.encoding, errors="replace")[:-1]:
            message = f"Some of its bytes are not {self.encoding}, and are read as \ufffd"
            return (Diagnostic("undecodable", message, _ENCODING_REMEDY, self.name, severity="warning"),)
        if self.given_encoding or self.encoding.startswith("utf"):
            return ()
        message = f"It is not in Unicode, and is read as {self.encoding}"
        remedy = "If names look wrong, name its encoding with --encoding, or save it as UTF-8."
        return (Diagnostic("code-page", message, remedy, self.name, severity="note"),)

    @cached_property
    def _sample(self) -> bytes:
        """The first text that is not ASCII, however far in it comes. Empty if there is none."""
        if self.head_bytes.startswith((ZIP_SIGNATURE, OLE_SIGNATURE)):
            return b""
        with self.open() as stream:
            for _ in range(MAX_WHOLE_BYTES // _SCAN_BYTES):
                if not (data := stream.read(_SCAN_BYTES)):
                    break
                if not _is_ascii(data):
                    return _FILLER.sub(b"", data + stream.readline(_SCAN_BYTES))
        return b""

    def bytes(self) -> bytes:
        with self.open() as stream:
            data = stream.read(MAX_WHOLE_BYTES + 1)
        if len(data) > MAX_WHOLE_BYTES:
            raise self.error("too-large", f"It is over {MAX_WHOLE_BYTES >> 20} MB", "Split it.")
        return data

    def text(self) -> str:
        return _normalized(self.bytes().decode(self.encoding, errors="replace"))

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered from 1, without holding the file in memory."""
        with self.open() as stream:
            text = io.TextIOWrapper(stream, self.encoding, errors="replace")  # type: ignore[type-var]
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE_CHARACTERS), ""), start=1):
                if len(line) == MAX_LINE_CHARACTERS:
                    message = f"This line is over {MAX_LINE_CHARACTERS >> 20} MB long"
                    raise self.error("too-large", message, "Check the file, or split it.", number)
                yield number, line if number > 1 else line.removeprefix("\ufeff")


class _PathOpener:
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


class _BoundedGzipFile(gzip.GzipFile):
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


def _is_ascii(data: bytes) -> bool:
    """UTF-16 text may be all ASCII bytes too, but has zeros among them."""
    return data.isascii() and b"\0" not in data


def _is_encoding(name: str) -> bool:
    with suppress(LookupError, ValueError):
        return bool("a".encode(name)) and codecs.lookup(name).name not in _NOT_FILE_ENCODINGS
    return False


def _normalized(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
