"""What a tool printed: its lines without what launchers and loggers put before them, split into runs."""

import re
from abc import ABC, abstractmethod
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from functools import lru_cache, partial
from hashlib import blake2b
from typing import Any, NamedTuple

import re2
from propcache.api import cached_property

from npi.formats.evidence.feed import Feed, Format, Item, Items
from npi.formats.evidence.json_text import damaged_report, read_documents
from npi.formats.evidence.values import finite, iso_time, plain_text, run_id, unix_time
from npi.formats.input_file import InputFile
from npi.model.evidence.results import Result, Status

MAX_LINE = 10_000
"""Characters of a line that are read."""
MAX_RUN_LINES = 500_000
"""Lines that one run may keep until it ends."""
MAX_STREAMS = 200_000

_ISO = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?"
_STAMP = (
    rf"(?:(?:\[(?P<boxed>{_ISO})\]|(?P<time>{_ISO})|\w{{3}} [ \d]\d \d\d:\d\d:\d\d)(?: |$)"
    r"(?:(?P<logged>[\w.-]{1,255}) (?=[\w./-]{1,80}\[\d+\]: ))?)?"  # syslog
    r"(?:(?P<tag>\[[\w.:,@-]{1,300}\]<std(?:out|err)>:|\[pod/\S{1,300}\] ))?"  # Open MPI, kubectl
)
# A tool's own `ERROR:` looks like the prefix of a host.
_HOST = r"(?!(?:ERROR|Error|WARN|WARNING|Warning|FATAL|CRITICAL|INFO|DEBUG|SUCCESS):)\w[\w.-]{0,254}"
_LAUNCHER = rf"(?: {{0,7}}(?P<task>\d{{1,7}}):|\[(?P<rank>\d{{1,7}})\]|(?P<host>{_HOST}):)(?: |$)"
_STAMPED = re.compile(_STAMP)
_LAUNCHED = re.compile(_LAUNCHER)
_PREFIXES = [re.compile(rf"\n{each}", re.MULTILINE) for each in (_STAMP, _LAUNCHER + _STAMP)]
_DATE_LINE = re.compile(r"[\w ,-]{0,40}\d\d:\d\d:\d\d[\w .,:+-]{0,40}\s*")
_MONTH = re.compile(r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.IGNORECASE)
_SAMPLE_LINES = 50


def linear_pattern(text: str | bytes) -> Any:
    """RE2 takes time in proportion to the text, whatever the pattern. Raises `re2.error`."""
    return re2.compile(text, pattern_options())


def pattern_options() -> Any:
    options = re2.Options()
    options.log_errors = False
    return options


@lru_cache(maxsize=4)
def searchable(head: str) -> bytes:
    """Made once for all formats. A line with a prefix is also there without it, so that `^` finds it."""
    texts = ["\n" + plain_text(head)]
    for prefix in _PREFIXES:
        if len(bare := prefix.sub("\n", texts[-1])) < len(texts[-1]):
            texts.append(bare)
    return "".join(texts)[1:].encode(errors="replace")


@dataclass(frozen=True)
class Signature:
    """A pattern that some line of a tool's output matches."""

    pattern: str

    @cached_property
    def _compiled(self) -> Any:
        return linear_pattern(f"(?m){self.pattern}".encode())

    def __call__(self, source: InputFile) -> bool:
        return bool(self._compiled.search(searchable(source.head)))

    def is_in(self, line: str) -> bool:
        return bool(self._compiled.search(line.encode(errors="replace")))


class Line(NamedTuple):
    number: int
    text: str
    """Without its prefix, its colours and the spaces at its end."""
    whole: str
    ended: bool
    """False if the file stops in it, or if it is too long to be read whole."""
    stamp: str
    """The ISO time in its prefix, if any."""


class Run(ABC):
    """Gathers one run of a tool from its lines."""

    def __init__(self, feed: Feed) -> None:
        self.feed = feed

    @abstractmethod
    def is_followed_by(self, line: Line) -> bool:
        """Whether the line begins the next run."""

    @abstractmethod
    def add(self, line: Line) -> bool:
        """Whether the line is the tool's. Only those lines identify the run."""

    @abstractmethod
    def results(self, shared: Result) -> Iterable[Item]:
        """`shared` has the run's job and origin, and the host and time of its prefix."""


class _Stream:
    """The lines of one host or task, which a launcher may mix with those of others."""

    def __init__(self, feed: Feed, new: Callable[[Feed], Run], host: str | None) -> None:
        self._feed, self._new, self._host = feed, new, host
        self._date = ""
        self._alike: Counter[str] = Counter()
        self._begin()

    def _begin(self) -> None:
        self.run, self.first, self._stamp = self._new(self._feed), 0, ""
        self._digest = blake2b(digest_size=16)

    def add(self, line: Line) -> Items:
        if self.first and self.run.is_followed_by(line):
            yield from self.results()
            self._begin()
        if self.run.add(line):
            # A healthy node may print the same each time, so a date printed before it is part of the run.
            text = line.text if self.first else self._date + line.text
            self._digest.update("".join(text.split()).encode(errors="replace"))
            self.first, self._stamp = self.first or line.number, line.stamp or self._stamp
        elif _DATE_LINE.fullmatch(line.text):
            self._date = line.text

    def results(self) -> Iterable[Item]:
        content = self._digest.hexdigest()
        self._alike[content] += 1
        job, time = run_id([content, str(self._alike[content])]), None
        with suppress(ValueError):
            time = iso_time(self._stamp, self._feed.zone)
        shared = Result(time, node=self._feed.host(self._host), job=job)
        return self.run.results(shared._replace(origin=self._feed.origin(self.first or None)))


class Sender(NamedTuple):
    """Who printed a line, as far as its prefix says."""

    host: str | None
    task: str


def printed_lines(feed: Feed, signature: Signature) -> Iterator[tuple[Sender, Line]]:
    launcher = _launcher(feed, signature)
    for number, raw in feed.lines():
        whole = plain_text(raw[:MAX_LINE]).rstrip()
        text, said = _without_prefix(whole, launcher)
        task = said.get("task") or said.get("rank") or said.get("tag", "").replace("stderr", "stdout")
        is_ended = raw.endswith("\n") and len(raw) <= MAX_LINE
        line = Line(number, text, whole, is_ended, said.get("time") or said.get("boxed") or "")
        yield Sender(said.get("host") or said.get("logged"), task), line


def read_runs(feed: Feed, signature: Signature, new: Callable[[Feed], Run]) -> Items:
    """The results of each run. A file with none of the tool's lines counts as one run that has nothing."""
    streams: dict[Sender, _Stream] = {}
    for sender, line in printed_lines(feed, signature):
        if sender not in streams:
            if len(streams) == MAX_STREAMS:
                message = f"It mixes the output of over {MAX_STREAMS:,} hosts or tasks"
                raise feed.source.error("too-large", message, "Split it.", line.number)
            streams[sender] = _Stream(feed, new, sender.host)
        yield from streams[sender].add(line)
    for stream in [each for each in streams.values() if each.first] or [_Stream(feed, new, None)]:
        yield from stream.results()


def run_format(name: str, signature: Signature, new: Callable[[Feed], Run], printed: str) -> Format:
    read = partial(read_runs, signature=signature, new=new)
    return Format(name, signature, read, buried=True, of_runs=True, printed=printed)


def _without_prefix(line: str, launcher: str | None) -> tuple[str, dict[str, str]]:
    """The launcher's part may come before or after a time."""
    said: dict[str, str] = {}
    for pattern in (_STAMPED, _LAUNCHED, _STAMPED) if launcher else (_STAMPED,):
        found = pattern.match(line)
        if found and found.end() and (pattern is _STAMPED or found[launcher or 0]):
            said |= {name: text for name, text in found.groupdict().items() if text}
            line = line[found.end() :]
    return line, said


def _launcher(feed: Feed, signature: Signature) -> str | None:
    """Which of `_LAUNCHER`'s prefixes is in use. A tool's own `Copy: 5` looks like one from pdsh, so it
    must come before the tool's first line, and before most of those that follow."""
    kind, votes = None, []
    for _, raw in feed.lines():
        line = _without_prefix(plain_text(raw[:MAX_LINE]).rstrip(), None)[0]
        found = _LAUNCHED.match(line)
        if not kind and found and signature.is_in(line[found.end() :]):
            kind = found.lastgroup
        elif not kind and signature.is_in(line):
            return None
        if kind and line:
            votes.append(bool(found and found.lastgroup == kind))
        if len(votes) == _SAMPLE_LINES:
            break
    return kind if 2 * sum(votes) > len(votes) else None


def keep(feed: Feed, held: list[Any], item: object) -> None:
    if len(held) == MAX_RUN_LINES:
        message = f"One of its runs has over {MAX_RUN_LINES:,} lines or values to read"
        raise feed.source.error("too-large", message, "Split it.")
    held.append(item)


def read_reports(feed: Feed, check: str, convert: Callable[[Feed, Any, Result], Iterable[Item]]) -> Items:
    """Each JSON document is a run. `convert` is given a result that has the run's job and origin."""
    dates = [(number, line) for number, line in feed.lines() if _DATE_LINE.fullmatch(line)]

    def run(feed: Feed, document: Any, line: int) -> Iterable[Item]:
        before = bisect(dates, (line, ""))
        content = run_id([dates[before - 1][1] if before else "", repr(document)])
        return convert(feed, document, Result(None, job=content, origin=feed.origin(line)))

    return read_documents(feed, run, [damaged_report(feed, check)])


def spoiled(results: Iterable[Result], status: Status, message: str | None) -> Iterator[Result]:
    """The results of a run that went wrong as a whole. None of them may count as good."""
    for result in results:
        good = result.status in (None, "pass", "warn")
        yield result._replace(status=status, message=message) if good else result


def printed_time(text: str, zone: tzinfo) -> datetime:
    """ISO 8601, Unix seconds or milliseconds, or as `date` prints it. A zone's letters count only if UTC."""
    if (number := finite(text)) is not None:
        if number < 1e8:
            raise ValueError(f'"{text[:40]}" is not a time')
        return unix_time(number / 1000 if number > 1e11 else number)
    if re.match(r"\s*\d{4}[-/]\d\d[-/]\d\d", text):
        return iso_time(text.replace("/", "-").replace(" UTC", "Z"), zone)
    from dateutil.parser import parse  # slow to import

    if len(text) < 80 and _MONTH.search(text) and re.search(r"\b(19|20)\d\d\b", text) and ":" in text:
        with suppress(ValueError, OverflowError):
            moment = parse(re.sub(r"\b(?!UTC|GMT)[A-Z]{2,4}T\b|\bMSK\b", "", text), tzinfos={"GMT": UTC})
            return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    raise ValueError(f'"{text[:40]}" is not a time with a year')
