"""Applies a reader file's patterns to the lines of a tool's output."""

import re
from collections import ChainMap
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Literal, NamedTuple

import re2

from npi.formats.evidence.feed import Feed, Item, Items
from npi.formats.evidence.printed import Line, Run, Signature, linear_pattern, pattern_options, read_runs
from npi.formats.evidence.reader_files.findings import Findings
from npi.formats.evidence.reader_files.schema import Reader
from npi.model.evidence.results import Result

_OUTCOME_GROUP = re.compile(r"\(\?P?<(?:value|status)>")
_MAX_OPEN_GROUPS = 10


class PatternSet:
    """Finds which of many patterns match a text, in one pass over it."""

    def __init__(self, patterns: Sequence[str]) -> None:
        options = pattern_options()
        options.max_mem = 64 * 2**20
        self._set = re2.Set.SearchSet(options)
        for pattern in patterns:
            self._set.Add(pattern)
        self._set.Compile()

    def matching(self, text: bytes) -> list[int]:
        return sorted(self._set.Match(text) or ())


class _Mark(NamedTuple):
    kind: Literal["start", "end", "entry", "front"]
    place: int
    pattern: str


class Patterns:
    """One reader's patterns, compiled."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        matches = [entry.match or "" for entry in reader.results]
        self.entries: list[Any] = [linear_pattern(pattern) for pattern in matches]
        self._marks = [
            *(_Mark("start", *each) for each in enumerate(reader.start)),
            *(_Mark("entry", *each) for each in enumerate(matches)),
            *(_Mark("front", at, front) for at, each in enumerate(matches) if (front := _front(each))),
            *(_Mark("end", *each) for each in enumerate(reader.end)),
        ]
        self._set = PatternSet([mark.pattern for mark in self._marks])

    def on(self, line: Line) -> list[tuple[_Mark, str]]:
        """Each mark that the line has, with the text that has it: a pattern may include the prefix."""
        texts = (line.whole, line.text) if line.whole != line.text else (line.text,)
        found = {at: text for text in texts for at in self._set.matching(text.encode(errors="replace"))}
        return [(self._marks[at], found[at]) for at in sorted(found)]

    def read(self, feed: Feed) -> Items:
        return read_runs(feed, Signature(self.reader.recognise), partial(_TextRun, self))


def _front(pattern: str) -> str | None:
    """The pattern up to its value or status. A line that has only this much is damaged."""
    outcome = _OUTCOME_GROUP.search(pattern)
    for closed in range(_MAX_OPEN_GROUPS if outcome else 0):
        with suppress(re2.error):
            front = pattern[: outcome.start() if outcome else 0] + ")" * closed
            return None if linear_pattern(front).search("") else front
    return None


class _TextRun(Run):
    def __init__(self, patterns: Patterns, feed: Feed) -> None:
        super().__init__(feed)
        self._patterns, self._findings = patterns, Findings(feed, patterns.reader)
        self._started: set[int] = set()
        self._ended = False
        self._groups: dict[str, str] = {}
        self._last: tuple[Line | None, list[tuple[_Mark, str]]] = None, []

    def _marks(self, line: Line) -> list[tuple[_Mark, str]]:
        if self._last[0] is not line:
            self._last = line, self._patterns.on(line)
        return self._last[1]

    def is_followed_by(self, line: Line) -> bool:
        marks = self._marks(line)
        if not self._patterns.reader.start:
            return self._ended and any(mark.kind != "end" for mark, _ in marks)
        starts = {mark.place for mark, _ in marks if mark.kind == "start"}
        return bool(starts) and (self._ended or bool(self._findings) or not starts.isdisjoint(self._started))

    def add(self, line: Line) -> bool:
        marks = self._marks(line)
        is_read = any(mark.kind in ("entry", "start") for mark, _ in marks)
        for mark, text in marks:
            if mark.kind == "entry":
                self._read(mark.place, line, text)
            elif mark.kind != "front":
                self._started |= {mark.place} if mark.kind == "start" else set()
                self._ended |= mark.kind == "end"
                self._findings.trace(line.number, mark.kind, text)
            elif not is_read:
                self._findings.trace(line.number, f"entry {mark.place + 1}, in part", text)
                cause = (
                    f'Entry {mark.place + 1} of the reader matches only the start of "{text.strip()[:200]}"'
                )
                self._findings.gap(line.number, cause)
        return bool(marks)

    def _read(self, index: int, line: Line, text: str) -> None:
        pattern = self._patterns.entries[index]
        found = pattern.search(text)
        own = {name: value for name, value in found.groupdict().items() if value is not None}
        if not line.ended and "value" in own and found.end(pattern.groupindex["value"]) == len(text):
            self._findings.gap(line.number, "The line has no end, so its last number may be cut short")
        unmatched = dict.fromkeys(pattern.groupindex, "")
        self._findings.add(index, line.number, text, own, ChainMap(own, unmatched, self._groups).get)
        self._groups |= own

    def results(self, shared: Result) -> Iterable[Item]:
        if not self._ended:
            self._findings.gap(None, f"The run does not reach its last line: {self._patterns.reader.end[0]}")
        return self._findings.results(shared)
