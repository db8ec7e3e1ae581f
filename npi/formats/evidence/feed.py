"""The interface of evidence readers: `Format` describes a reader, and `Feed` is its input."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from textwrap import shorten
from typing import Literal, NamedTuple, TypeVarTuple

from propcache.api import cached_property
from pydantic import ValidationError

from npi.formats.evidence.values import run_id
from npi.formats.input_file import InputFile
from npi.model.diagnostics import Diagnostic
from npi.model.evidence.results import Result

Item = Result | Diagnostic
Items = Iterator[Item]
Arguments = TypeVarTuple("Arguments")

MALFORMED = (ValueError, TypeError, LookupError, ArithmeticError, RecursionError)
"""What a record of the wrong shape raises."""
_MAX_CAUSE_CHARACTERS = 300


@dataclass(frozen=True)
class Supplied:
    """What the user supplies for a file that lacks it. A value in the file wins, except for `metric`."""

    time: datetime | None = None
    node: str | None = None
    build: str | None = None
    workload: str | None = None
    group: str | None = None
    run_by: str | None = None
    stack: str | None = None
    gpus: int | None = None
    metric: str | None = None
    """The name for the series of a Prometheus reply."""


class Match(NamedTuple):
    """What a reader file found on one line, or at one path."""

    line: int
    by: str
    text: str
    fields: Mapping[str, str]


class NotCounted(Exception):
    """A valid record that is not evidence. The argument names its kind, in the plural."""


@dataclass
class Feed:
    """One file being read, with the supplied values and the count of records that gave no result."""

    source: InputFile
    supplied: Supplied = field(default_factory=Supplied)
    zone: tzinfo = UTC
    first_line: int = 1
    on_match: Callable[[Match], None] | None = None
    not_counted: Counter[str] = field(default_factory=Counter)

    def lines(self) -> Iterator[tuple[int, str]]:
        if self.first_line == 1:
            return self.source.lines()
        return ((number + self.first_line - 1, line) for number, line in self.source.lines())

    @cached_property
    def content_id(self) -> str:
        """The `run_id` of the whole file."""
        return run_id(line for _, line in self.lines())

    def origin(self, line: int | None) -> str:
        return self.source.name if line is None else f"{self.source.name}:{line}"

    def attempt(
        self, line: int | None, convert: Callable[[*Arguments], Iterable[Item]], *arguments: *Arguments
    ) -> Sequence[Item]:
        """The results of one record, or why it has none."""
        try:
            return list(convert(*arguments))
        except NotCounted as kind:
            self.not_counted[str(kind)] += 1
            return ()
        except MALFORMED as error:
            return [self.rejected(line, error)]

    def rejected(self, line: int | None, error: Exception) -> Diagnostic:
        cause, _, remedy = _explained(error).partition(". ")
        remedy = remedy or "Mend the record, or collect the file again."
        cause = shorten(cause, _MAX_CAUSE_CHARACTERS, placeholder=" ...")
        return Diagnostic("bad-line", cause, remedy[-_MAX_CAUSE_CHARACTERS:], self.source.name, line)

    def remark(
        self, severity: Literal["warning", "note"], code: str, message: str, remedy: str = ""
    ) -> Diagnostic:
        return Diagnostic(code, message, remedy, self.source.name, severity=severity)

    def remarks_on_not_counted(self) -> Iterator[Diagnostic]:
        for kind, number in self.not_counted.items():
            yield self.remark("note", "not-counted", f"Not counted: {kind} ({number:,})")

    def host(self, named: str | None) -> str | None:
        """A tool that calls its host `localhost` has not said which node it ran on."""
        return (self.supplied.node or named) if named in ("localhost", "127.0.0.1") else named or None


@dataclass(frozen=True)
class Format:
    """An evidence reader: how to recognise its files, and how to read them."""

    name: str
    recognises: Callable[[InputFile], bool]
    read: Callable[[Feed], Items]
    by_line: bool = False
    """Whole lines that were appended to the file can be read without the rest."""
    buried: bool = False
    """A log, whose first recognisable line may come after any amount of other text."""
    of_runs: bool = False
    """Written as a run goes, so that one which is still going reads as cut off."""
    of_reports: bool = False
    """Written as whole reports. A cut one gives a bad line, followed by results with the status `error`."""
    printed: str | None = None
    """For output that a job script may print into one file with other output: the name of its test, or
    "report" if it is no test's. Another test's output in the same file then gets a warning."""
    binary: bool = False
    file: Path | None = None
    """The reader file that defines it."""


def _explained(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors(include_input=False)[0]
        return f'"{".".join(map(str, first["loc"])) or "The record"}" is wrong: {first["msg"].lower()}'
    if isinstance(error, KeyError):
        return f'The record lacks "{error.args[0]}"'
    return str(error) if isinstance(error, ValueError) else "The record has a value of the wrong kind or size"
