"""The files that a pattern matches. No folder outside the allowed ones is even listed."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

import regex

from npi.connectors.allowlist import Folders
from npi.connectors.pull import failure
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.program.sources import PLACEHOLDER

MAX_ENTRIES = 500_000
"""Files and folders looked at for one pattern."""
ROTATION = r"(?:\.\d+|-\d{8,10})?(?:\.gz)?"
"""What GCM and logrotate add to a name."""
_ANY_DEPTH = "**"
_WILDCARD = re.compile(rf"(\*+|\?|\[[^\]/]+\]|{PLACEHOLDER.pattern})")
_MATCH_SECONDS = 1.0


@dataclass(frozen=True)
class Found:
    path: Path
    fields: Mapping[str, str]
    """What the pattern's placeholders stood for."""
    stat: os.stat_result


@dataclass
class Search:
    folders: Folders
    failures: list[Diagnostic] = field(default_factory=list)
    _entries: int = 0

    def files(self, pattern: str) -> list[Found]:
        """Oldest first, so that a rotated file is read before its successor."""
        parts = Path(pattern).parts
        fixed = list(takewhile(lambda part: not _WILDCARD.search(part), parts[:-1]))
        self.folders.resolve(Path(*fixed))
        found = {each.path: each for each in self._walk(Path(*fixed), parts[len(fixed) :], {})}
        return sorted(found.values(), key=lambda each: (each.stat.st_mtime_ns, each.path))

    def _walk(self, folder: Path, parts: Sequence[str], fields: Mapping[str, str]) -> Iterator[Found]:
        return self._among(self._listing(folder), folder, parts, fields)

    def _among(
        self,
        entries: Sequence[os.DirEntry[str]],
        folder: Path,
        parts: Sequence[str],
        fields: Mapping[str, str],
    ) -> Iterator[Found]:
        part, rest = parts[0], parts[1:]
        if part == _ANY_DEPTH:
            yield from self._among(entries, folder, rest, fields)
            for entry in entries:
                if entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."):
                    yield from self._walk(folder / entry.name, parts, fields)
            return
        expression = _expression(part, is_file=not rest)
        for entry in entries:
            taken, path = _match(expression, entry.name), folder / entry.name
            if taken is None or not (stat := self._stat(path, entry)):
                continue
            if rest and entry.is_dir():
                yield from self._walk(path, rest, {**fields, **taken})
            elif not rest and entry.is_file():
                yield Found(path, {**fields, **taken}, stat)

    def _listing(self, folder: Path) -> list[os.DirEntry[str]]:
        entries = []
        try:
            with os.scandir(folder) as listed:
                for entry in listed:
                    entries.append(entry)
                    self._entries += 1
                    if self._entries > MAX_ENTRIES:
                        message = f"The pattern leads through over {MAX_ENTRIES:,} files and folders"
                        raise failure("too-large", message, "Narrow it, or move old files away.")
        except OSError as error:
            self.failures.append(unreadable(folder, error))
        return entries

    def _stat(self, path: Path, entry: os.DirEntry[str]) -> os.stat_result | None:
        try:
            if entry.is_symlink():
                self.folders.resolve(path)
            return entry.stat()
        except InputError as error:
            self.failures += error.diagnostics
        except OSError as error:
            if os.path.lexists(path):  # else it was rotated away just now
                self.failures.append(unreadable(path, error))
        return None


def unreadable(path: Path, error: OSError) -> Diagnostic:
    return Diagnostic("unreadable", f"It cannot be read: {error.strerror}", "Check the path.", str(path))


def _expression(part: str, is_file: bool) -> regex.Pattern[str]:
    pieces = _WILDCARD.split(part)  # text, wildcard, placeholder's name, text...
    wildcards = [*map(_wildcard, pieces[1::3], pieces[2::3]), ""]
    body = "".join(re.escape(text) + wildcard for text, wildcard in zip(pieces[::3], wildcards, strict=True))
    unhidden = "" if part.startswith(".") else r"(?!\.)"  # rsync writes to a hidden name first
    rotation = ROTATION if is_file else ""
    try:
        return regex.compile(unhidden + body + rotation, regex.DOTALL)
    except regex.error:
        raise failure("bad-pattern", f'"{part}" is not a pattern', "Write a range like [0-9].") from None


def _wildcard(written: str, name: str | None) -> str:
    if name:
        return f"(?P<{name}>.+)"
    if written.startswith("["):
        characters = "-".join(map(re.escape, written[1:-1].removeprefix("!").split("-")))
        return f"[^{characters}]" if written.startswith("[!") else f"[{characters}]"
    return "." if written == "?" else ".*?"


def _match(expression: regex.Pattern[str], name: str) -> dict[str, str] | None:
    try:
        match = expression.fullmatch(name, timeout=_MATCH_SECONDS)
    except TimeoutError:
        raise failure("bad-pattern", "The pattern is too slow to match", "Use fewer wildcards.") from None
    return match.groupdict() if match else None
