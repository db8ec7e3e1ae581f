"""Opening a file that others may rotate, extend or replace with a link at any moment."""

import errno
import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from npi.connectors.allowlist import Folders
from npi.formats.input_file import InputFile

_PASS_THROUGH = os.O_DIRECTORY | getattr(os, "O_PATH", os.O_RDONLY)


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
    """One folder at a time and through no link, in case one has been put in the way since the check."""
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
