"""What nccl-tests prints, behind any launcher's prefix and among NCCL's own log lines."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from npi.formats.evidence.feed import MALFORMED, Feed, Format, Items
from npi.formats.evidence.nccl.runs import Row, Run, results_of
from npi.formats.evidence.values import finite, iso_time, plain_text, run_id

_SIGNATURE_LINE = re.compile(
    r"# nThread \d+ nGpus|# nccl-tests version|# Collective test starting|# Avg bus bandwidth"
    r"|algbw +busbw|: Test (?:NCCL|CUDA|HIP) failure"
)
_OPENINGS = ("# nccl-tests version", "# Collective test starting", "# nThread ")
_COMMAND = re.compile(r"\b([a-z_]{1,20})_perf +-")
_RANK = re.compile(r"# +Rank +(\d{1,9}) +(?:Group +(\d{1,9}) +)?Pid +\d+ on +(\S{1,255}) device")
_HEADER = re.compile(r"# +(size +count .*busbw.*)")
_ROW = re.compile(r"(?<![^\s:\]>])\d+ +\d+ +(?:u?int\d*|b?float\d*|half|double|char|bf16|fp?8\w*)(?: .*|$)")
_FAILURE = re.compile(r"([\w.-]{1,255})(?: pid \d+)?: Test (?:NCCL |CUDA |HIP )?(?:failure|timeout).*")
_FOOTER = re.compile(r"# (Out of bounds values|Avg bus bandwidth) *: *(\S+) *(\w*)")
_STAMP = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\s*$")
_CONTAINER_ID = re.compile(r"[0-9a-f]{12}$")

_PREFIX = re.compile(
    r"(?:\d{4}-\d\d-\d\dT\S+ )?"  # a container's log
    r"(?:"
    r"[^#<\[]{0,40}(?P<tag>\[[^\]]{1,300}\])?<std(?:out|err)>:"  # Open MPI
    r"|(?P<bracketed>\[(?:\d{1,7}|pod/\S+)\]) "  # MPICH, kubectl
    r"| *(?P<task>\d{1,7}): "  # srun
    r"|(?P<host>[A-Za-z][\w.-]{0,254}|\d+(?:\.\d+){3}): (?!Test )"  # pdsh, clush
    r")?"
)


class Prefix(NamedTuple):
    """What a launcher puts before a line."""

    process: str
    """Empty if the line does not say."""
    is_host: bool
    """A remote shell names hosts, and each runs a test of its own. Ranks may share one."""
    length: int


def prefix_of(line: str) -> Prefix:
    found = _PREFIX.match(line)
    assert found is not None  # every part is optional
    return Prefix(found[found.lastgroup] if found.lastgroup else "", found.lastgroup == "host", found.end())


@dataclass
class _Printed:
    """A run while its lines are read."""

    run: Run
    stage: int = -1
    """How far through `_OPENINGS` it has got."""
    columns: list[str] = field(default_factory=list)
    split_row: tuple[int, list[str]] | None = None
    text: list[str] = field(default_factory=list)


@dataclass
class _Log:
    """Tests that run side by side, one on each node, are told apart by the launcher's prefix."""

    feed: Feed
    open: dict[str, _Printed] = field(default_factory=dict)
    """By the process that prints it, oldest first."""
    command: str | None = None

    def take(self, number: int, line: str) -> Items:
        prefix = prefix_of(line)
        stage = next((stage for stage, opening in enumerate(_OPENINGS) if opening in line), None)
        failure = _FAILURE.search(line) if ": Test " in line else None
        printed = self._broken_by(failure[1], prefix) if failure else self._written_by(prefix, stage)
        if printed and not failure and _starts_another(printed, stage, line):
            printed = None
        if printed is None and (failure or _SIGNATURE_LINE.search(line) or _RANK.search(line)):
            if earlier := self.open.pop(prefix.process, None):
                yield from _finished(self.feed, earlier)
            printed = self.open[prefix.process] = _Printed(Run(number, self.command))
            self.command = None
        if "_perf " in line and "#" not in line[:2] and len(programs := _COMMAND.findall(line)) == 1:
            self.command = programs[0]  # only the command line names the collective of an old log
        if printed and failure:
            printed.run.failures.append(failure[0].strip())
            printed.run.reporters.add(failure[1])
            printed.text.append(line)
        elif printed:
            printed.stage = printed.stage if stage is None else stage
            yield from _take(self.feed, printed, number, line, prefix)

    def finish(self) -> Items:
        """Those with no end come last, where a sync looks for runs that are still going."""
        for printed in sorted(self.open.values(), key=lambda each: not each.run.is_over):
            yield from _finished(self.feed, printed)

    def _written_by(self, prefix: Prefix, stage: int | None) -> _Printed | None:
        """The run that a line belongs to. A rank that opened none of its own is part of the latest."""
        own = self.open.get(prefix.process)
        if own or prefix.is_host or stage is not None:
            return own
        return next(reversed(self.open.values()), None)

    def _broken_by(self, host: str, prefix: Prefix) -> _Printed | None:
        """The run that the host's failure belongs to. None if that run broke before it printed anything."""
        own = self.open.get(prefix.process)
        runs = [own] if own else []
        if not prefix.is_host:  # any rank may report it, not only the one that prints the run
            runs += reversed(self.open.values())
        named = (each for each in runs if host in each.run.hosts.values())
        unnamed = (each for each in runs if not each.run.hosts or (each is own and each.run.average is None))
        return next(named, None) or next(unnamed, None)


def _read(feed: Feed) -> Items:
    log = _Log(feed)
    for number, line in feed.lines():
        yield from log.take(number, plain_text(line))
    yield from log.finish()


def _starts_another(printed: _Printed, stage: int | None, line: str) -> bool:
    run = printed.run
    if stage is not None:
        return stage <= printed.stage or bool(printed.columns) or run.is_over
    return run.average is not None and bool(_RANK.search(line) or _HEADER.search(line))


def _finished(feed: Feed, printed: _Printed) -> Items:
    yield from _abandon_split_row(feed, printed)
    yield from results_of(feed, printed.run, run_id(printed.text))


def _take(feed: Feed, printed: _Printed, number: int, line: str, prefix: Prefix) -> Items:
    if line.rstrip().endswith("#"):  # an empty comment, whose trailing space an editor may strip
        return
    if "# " in line and "NCCL INFO" not in line.partition("# ")[0]:
        if printed.run.average is not None and not _FOOTER.search(line):
            return
        _take_comment(printed, line)
    elif row := _ROW.search(line):
        yield from _abandon_split_row(feed, printed)
        if printed.run.average is not None:
            feed.not_counted["rows after the end of a run"] += 1
            return
        yield from _take_row(feed, printed, number, row[0].split(), line)
    elif printed.split_row and (cells := line[prefix.length :].split()) and finite(cells[0]) is not None:
        # NCCL's log can break into a row, between its sizes and its timings.
        (first, opening), printed.split_row = printed.split_row, None
        yield from _take_row(feed, printed, first, opening + cells, line)
    else:
        return
    printed.text.append(line)


def _take_comment(printed: _Printed, line: str) -> None:
    run = printed.run
    if program := re.search(r"Collective test starting: *(\S+)", line):
        run.program = program[1]
    elif rank := _RANK.search(line):
        run.mixed |= run.hosts.setdefault(int(rank[1]), rank[3]) != rank[3]
        run.groups[int(rank[1])] = int(rank[2] or 0)
    elif header := _HEADER.search(line):
        printed.columns = [name for name in header[1].split() if name != "timestamp"]
    elif footer := _FOOTER.search(line):
        if footer[3] == "FAILED" or (footer[1].startswith("Out") and footer[2] != "0"):
            run.failures.append(" ".join(footer[0].split()[1:]))
        if footer[1].startswith("Avg"):
            run.mixed |= run.average not in (None, finite(footer[2]))
            run.average = finite(footer[2])


def _take_row(feed: Feed, printed: _Printed, number: int, cells: list[str], line: str) -> Items:
    if "NCCL " in line:
        cells = list(_before_log_line(cells, printed.run.hosts.values()))
    if printed.columns and len(cells) < len(printed.columns):
        printed.split_row = number, cells
        return
    try:
        printed.run.rows.append(_row(printed.columns, cells))
        if stamp := _STAMP.search(line):
            printed.run.time = iso_time(stamp[0], feed.zone)
    except MALFORMED as error:
        printed.run.damaged = True
        yield feed.rejected(number, error)


def _before_log_line(cells: list[str], hosts: Collection[str]) -> Iterator[str]:
    """A log line begins `host:pid:thread` or with a date, and may touch the cell before it."""
    for cell in cells:
        if ":" in cell or "[" in cell:
            # A host's name may begin with a digit, as most containers' do.
            joined = re.split(r"[:\[]", cell)[0]
            names = sorted({name for host in hosts for name in (host, host.partition(".")[0])}, key=len)
            host = next((name for name in reversed(names) if joined.endswith(name)), None)
            rest = joined.removesuffix(host) if host else _CONTAINER_ID.sub("", joined)
            if touching := re.match(r"-?[\d.]+(?:e[+-]\d\d)?|N/A", rest):
                yield touching[0]
            return
        yield cell


def _abandon_split_row(feed: Feed, printed: _Printed) -> Items:
    if printed.split_row is None:
        return
    (number, cells), printed.split_row = printed.split_row, None
    # Some versions leave the operation or the root blank.
    blanks = len(printed.columns) - len(cells)
    if set(printed.columns[3 : 3 + blanks]) <= {"redop", "root"} and _ends_whole(printed.columns, cells):
        yield from _take_row(feed, printed, number, [*cells[:3], *["none"] * blanks, *cells[3:]], "")
    elif not printed.run.failures:
        printed.run.damaged = True
        yield feed.rejected(number, ValueError("The row is cut off. Run the test again."))


def _ends_whole(columns: list[str], cells: list[str]) -> bool:
    """Whether the last cell is a check of the data, as in a whole row."""
    return columns[-1] in ("#wrong", "error") and cells[-1] in ("N/A", "0", "0e+00")


def _row(columns: list[str], cells: list[str]) -> Row:
    if "algbw" not in columns or "busbw" not in columns:
        raise ValueError("A row comes before its header. Give the whole log.")
    named = list(zip(columns, cells, strict=False))
    first = dict(reversed(named))
    algbw, busbw = finite(first["algbw"]), finite(first["busbw"])
    if algbw is None or busbw is None:
        raise ValueError("A bandwidth in this row is not a number")
    wrong = any(finite(cell) for name, cell in named if name == "#wrong")
    reduces, rooted = first.get("redop", "none") != "none", first.get("root", "-1").isdigit()
    checked = any(cell != "N/A" for name, cell in named if name in ("#wrong", "error"))
    return Row(int(cells[0]), algbw, busbw, wrong, checked, reduces, rooted)


FORMAT = Format(
    "nccl-tests",
    lambda source: bool(_SIGNATURE_LINE.search(plain_text(source.head))),
    _read,
    buried=True,
    of_runs=True,
    printed="nccl",
)
