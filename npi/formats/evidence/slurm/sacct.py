"""The tables that sacct prints: delimited with nothing escaped, or in columns of fixed width."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

from npi.formats.evidence.feed import MALFORMED, Feed, Format, Items
from npi.formats.evidence.slurm.jobs import Job, Step, job_of_columns, job_result
from npi.formats.input_file import InputFile
from npi.model.diagnostics import Diagnostic

_FREE_TEXT = ("submitline", "constraints", "comment", "jobname", "admincomment", "systemcomment", "workdir")
_MAX_LINES_BEFORE_HEADER = 20
_MAX_LINES_IN_A_RECORD = 1000
_RULER = re.compile(r"-+(?: -+)+\s*")

Lines = Iterator[tuple[int, str]]


@dataclass(frozen=True)
class _Header:
    line: str
    names: list[str]
    delimiter: str
    """Empty for columns of fixed width."""

    def width_of(self, text: str) -> int:
        return text.count(self.delimiter) + 1


def _header(line: str) -> _Header | None:
    if not (gap := re.match(r"\s*[A-Za-z]+(\W+)[A-Za-z]", line)):
        return None
    delimiter = "\t" if gap[1] == "\t" else gap[1].strip()
    names = [name.strip().lower() for name in line.strip("\n").split(delimiter or None)]
    if "state" in names and {"jobid", "jobidraw"} & set(names) and "JobID" in line:
        return _Header(line.strip(), names, delimiter)
    return None


def _recognises(source: InputFile) -> bool:
    return any(map(_header, source.head.split("\n", _MAX_LINES_BEFORE_HEADER)[:_MAX_LINES_BEFORE_HEADER]))


def jobs(feed: Feed) -> Iterator[tuple[int, Job] | Diagnostic]:
    """Every row with its line, steps too."""
    lines = feed.lines()
    number, header = next((number, header) for number, line in lines if (header := _header(line)))
    rows = _delimited(header, lines) if header.delimiter else _fixed(feed, header, number, lines)
    for number, cells in rows:
        try:
            yield number, _job(feed, header, cells)
        except MALFORMED as error:
            yield feed.rejected(number, error)


def _read(feed: Feed) -> Items:
    """A job waits for the rows of its steps, which follow it."""
    held: tuple[int, Job] | None = None
    steps: list[Step] = []
    requeued: set[str] = set()
    for row in jobs(feed):
        if isinstance(row, Diagnostic):
            yield row
            continue
        job = row[1]
        if job.is_step:
            feed.not_counted["job steps"] += 1
            owner, _, name = job.id.partition(".")
            if held and held[1].id == owner:
                steps.append(Step(name, job.state, job.exit))
            continue
        if held:
            yield from feed.attempt(held[0], _results, feed, *held, steps, requeued)
        held, steps = row, []
    if held:
        yield from feed.attempt(held[0], _results, feed, *held, steps, requeued)


def _results(feed: Feed, line: int, job: Job, steps: list[Step], requeued: set[str]) -> Items:
    yield job_result(feed, replace(job, steps=steps) if steps else job, feed.origin(line), requeued)


def _delimited(header: _Header, lines: Lines) -> Iterator[tuple[int, list[str]]]:
    """A field may hold newlines, so a record runs on until it has all its fields."""
    first, held, width = 0, list[str](), 0
    for number, line in chain(lines, [(0, header.line)]):
        whole = header.width_of(line) >= len(header.names) or line.strip() == header.line
        if held and (whole or len(held) > _MAX_LINES_IN_A_RECORD):
            yield first, "".join(held).rstrip("\n").split(header.delimiter)
            held = []
        if line.strip() == header.line or not (held or line.strip()):
            continue
        if not held:
            first, width = number, 1
        held.append(line)
        if (width := width + header.width_of(line) - 1) >= len(header.names):
            yield first, "".join(held).rstrip("\n").split(header.delimiter)
            held = []


def _fixed(feed: Feed, header: _Header, at: int, lines: Lines) -> Iterator[tuple[int, list[str]]]:
    ruler = "".join(line for _, line in islice(lines, 1))
    if not _RULER.fullmatch(ruler):
        raise feed.source.error(
            "bad-header", "No line of dashes follows sacct's header", "Use --parsable2.", at
        )
    columns = [slice(*dashes.span()) for dashes in re.finditer("-+", ruler)]
    for number, line in lines:
        if line.strip() not in ("", header.line, ruler.strip()):
            yield number, [line[column] for column in columns]


def _job(feed: Feed, header: _Header, cells: list[str]) -> Job:
    surplus = len(cells) - len(header.names)
    if not surplus:
        return job_of_columns(dict(zip(header.names, map(str.strip, cells), strict=True)), feed.zone)
    # Free text may hold the delimiter. The right column is the one that leaves the others readable.
    for place in (header.names.index(name) for name in _FREE_TEXT if name in header.names and surplus > 0):
        end = place + surplus + 1
        try:
            return _job(feed, header, [*cells[:place], header.delimiter.join(cells[place:end]), *cells[end:]])
        except MALFORMED:
            continue
    raise ValueError(f"The row has {len(cells)} fields, and the header has {len(header.names)}")


FORMAT = Format("sacct", _recognises, _read, printed="report")
