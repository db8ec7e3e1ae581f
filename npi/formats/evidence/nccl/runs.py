"""One run of one collective, and the results that it gives."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from npi.formats.evidence.feed import Feed
from npi.model.evidence.hostlist import fold_hosts
from npi.model.evidence.results import Result, Status
from npi.model.evidence.vocabulary import UNCHECKED

CHECK = "nccl run"


class Row(NamedTuple):
    """One message size. Its bandwidths are those out of place, in GB/s."""

    size: int
    algbw: float
    busbw: float
    wrong: bool
    checked: bool
    """With `-c 0`, the tool does not compare the data."""
    reduces: bool = False
    rooted: bool = False


@dataclass
class Run:
    line: int
    program: str | None = None
    hosts: dict[int, str] = field(default_factory=dict)
    """By rank."""
    groups: dict[int, int] = field(default_factory=dict)
    """By rank. `NCCL_TESTS_SPLIT` makes several, which exchange no data with each other."""
    rows: list[Row] = field(default_factory=list)
    average: float | None = None
    failures: list[str] = field(default_factory=list)
    reporters: set[str] = field(default_factory=set)
    """The hosts that reported a failure. They may not have caused it."""
    damaged: bool = False
    mixed: bool = False
    """It holds lines of another run."""
    time: datetime | None = None

    @property
    def is_over(self) -> bool:
        return self.average is not None or bool(self.failures)


def results_of(feed: Feed, run: Run, content: str) -> Iterator[Result]:
    """Each group is a run of its own. The log gives one set of figures for them all."""
    groups: dict[int, dict[int, str]] = defaultdict(dict)
    for rank, host in run.hosts.items():
        groups[run.groups.get(rank, 0)][rank] = host
    if len(groups) < 2:
        yield from _results(feed, run, content)
        return
    strangers = run.reporters.difference(run.hosts.values())
    for hosts in {tuple(sorted(each.values())): each for each in groups.values()}.values():
        yield from _results(feed, replace(run, hosts=hosts, reporters=strangers), content)


def _results(feed: Feed, run: Run, content: str) -> Iterator[Result]:
    status, message = _outcome(run)
    hosts = {feed.host(host) or host for host in (*run.hosts.values(), *run.reporters)}
    labels = {
        "collective": _collective(run),
        "ranks": len(run.hosts),
        "hosts": run.hosts and len(hosts),
        "size": max((row.size for row in run.rows), default=None) if run.average is not None else None,
        UNCHECKED: run.rows and not any(row.checked for row in run.rows) and "true",
    }
    shared = Result(
        run.time,
        node=fold_hosts(hosts) or None,
        job=content,
        gpus=len(run.hosts) or None,
        message=message,
        labels={name: str(value) for name, value in labels.items() if value},
        origin=feed.origin(run.line),
    )
    yield shared._replace(check=CHECK, status=status)
    measured = shared._replace(unit="GB/s", status=None if status == "pass" else status)
    for metric, value in _bandwidths(run).items():
        yield measured._replace(metric=metric, value=value)


def _outcome(run: Run) -> tuple[Status, str | None]:
    if run.failures:
        return "fail", run.failures[0]
    if any(row.wrong for row in run.rows):
        return "fail", "The collective returned wrong values"
    if run.mixed:
        return "error", "Several runs are mixed. Label the lines, as with srun -l"
    if run.average is None:
        return "error", "The run stopped before its end"
    if run.damaged or not run.rows:
        return "error", "Rows of the run are missing or damaged"
    return "pass", None


def _bandwidths(run: Run) -> dict[str, float | None]:
    rows = run.rows if run.average is not None else []
    largest = max((row.size for row in rows), default=0)
    return {
        "nccl_busbw_avg": run.average,
        "nccl_busbw_peak": max((row.busbw for row in rows), default=None),
        # A size repeats for each data type, operation, root or cycle.
        "nccl_busbw_largest": min((row.busbw for row in rows if row.size == largest), default=None),
    }


def _collective(run: Run) -> str | None:
    """An old log does not name it, but the ratio of its two bandwidths may."""
    if run.program:
        return run.program.rpartition("/")[2].partition("_perf")[0]
    row, ranks = max(run.rows, key=lambda row: row.algbw, default=None), len(run.hosts)
    if row is None or row.algbw < 1 or ranks < 2:
        return None
    if row.rooted:
        plain = math.isclose(row.busbw, row.algbw, rel_tol=0.01)
        return ("reduce" if row.reduces else "broadcast") if plain else None
    # On two ranks, all-reduce has the same ratio as sendrecv.
    passes = row.busbw / row.algbw * ranks / (ranks - 1) if row.reduces and ranks > 2 else 0
    return "all_reduce" if math.isclose(passes, 2, rel_tol=0.01) else None
