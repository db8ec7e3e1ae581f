"""Devices that have stopped reporting, and runs that used fewer GPUs than their node has."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta

import orjson

from npi.gating.rules.support.findings import Rating, by_node
from npi.gating.rules.support.latest import Grade, by_run
from npi.gating.selection.identities import Identities, device_name
from npi.model.evidence.identity import gpu_number, gpu_witnesses
from npi.model.evidence.results import Record
from npi.model.evidence.vocabulary import RUN_DIGEST

_MAX_ROUND = timedelta(days=1)
"""A node's devices may be tested one after another, within this time."""


def as_error(record: Record, message: str) -> Record:
    """The same result, as one that settles nothing."""
    details = orjson.dumps({"job": record.job, "message": message}).decode()
    return record._replace(status="error", value=None, details=details)


def quiet_devices(
    tests: Identities, current: Sequence[Record], aged: Sequence[Record], other_builds: Sequence[Record]
) -> Iterator[Rating]:
    """One node's devices that its latest results should have held, and do not."""
    last = _last_seen(tests, current)
    if not last:
        return
    known = _last_seen(tests, [*aged, *current]).keys()
    gpus = {name for name in (*known, *_last_seen(tests, other_builds)) if name.isdigit()}
    stated = tests.scope.inputs.program.gpus_per_node if gpus else None
    cutoff, newest = _round_start(tests, current, last), max(record.time for record in current)
    if any(record.time >= cutoff and not tests.device(record.series) for record in current):
        return  # a result for the whole node speaks for each device
    present = {name for name, time in last.items() if time >= cutoff}
    missing = sorted(known - present - gpus)
    if (short := (stated or len(gpus)) - len(gpus & present)) > 0:
        unseen = (str(number) for number in range(stated or 0) if str(number) not in gpus)
        missing += [*sorted(gpus - present, key=int), *unseen][:short]
    for name in missing:
        test = device_name(name)
        note = "has stopped reporting" if name in known or name in gpus else "has never reported"
        yield Rating("unknown", newest, f"{test} {note}", test=test)


def _key(tests: Identities, record: Record) -> str | None:
    """`gpu3` and `3` are one GPU."""
    device = tests.device(record.series)
    number = gpu_number(device)
    return device if number is None else str(number)


def _last_seen(tests: Identities, records: Iterable[Record]) -> dict[str, datetime]:
    last: dict[str, datetime] = {}
    for record in records:
        if name := _key(tests, record):
            last[name] = max(record.time, last.get(name, record.time))
    return last


def _round_start(tests: Identities, current: Sequence[Record], last: dict[str, datetime]) -> datetime:
    """When the node's devices were last tested together. A retest of a few is no such round."""
    times = sorted(last.values())
    if times[0] == times[-1]:
        return times[0]
    start = max(times[0], times[(len(times) - 1) // 2] - _MAX_ROUND)
    for run in by_run(current):
        shown = len(_last_seen(tests, run))
        is_report = shown > 0 and (run[0].job or "").startswith(RUN_DIGEST)
        if is_report or shown >= max(2, len(last) / 2):
            return max(start, min(record.time for record in run))
    return start


def with_short_runs_as_errors(
    tests: Identities, current: list[Record], earlier: Iterable[Record], grade: Grade
) -> list[Record]:
    """One node's results. A pass on fewer GPUs than it has shows nothing, and clears no failure."""
    if not (used := [tests.gpus_of_run(record.series) or 0 for record in current]) or not any(used):
        return current
    shown = (tests.gpus_of_run(record.series) or 0 for record in earlier)
    wanted = tests.scope.inputs.program.gpus_per_node or max(*used, *shown, 0)
    return [_unless_short(record, gpus, wanted, grade) for record, gpus in zip(current, used, strict=True)]


def with_short_reports_as_errors(tests: Identities, records: list[Record], grade: Grade) -> list[Record]:
    """The same for the check of a whole report, whose GPUs only its parts name."""
    scope, at_time, ever = tests.scope, defaultdict(set), defaultdict(set)
    for subject in gpu_witnesses(tests.subject):
        witness = Identities(scope, subject)
        for node, own in by_node(witness.ever(any_build=True).latest(), scope.roster).items():
            for record in own:
                if (number := gpu_number(witness.device(record.series))) is not None:
                    at_time[node, record.time].add(number)
                    ever[node].add(number)

    def checked(record: Record) -> Record:
        node = next(iter(scope.roster.hosts(record.series.node)), "")
        wanted = scope.inputs.program.gpus_per_node or len(ever[node])
        return _unless_short(record, len(at_time[node, record.time]), wanted, grade)

    if not ever:
        return records
    # A GPU's latest result tells only whether it was in the node's latest report.
    newest = {record.series.node: record.time for record in sorted(records, key=lambda each: each.time)}
    return [checked(each) if each.time == newest[each.series.node] else each for each in records]


def _unless_short(record: Record, gpus: int, wanted: int, grade: Grade) -> Record:
    if 0 < gpus < wanted and grade(record).outcome == "pass":
        return as_error(record, f"ran on only {gpus} of {wanted} GPUs")
    return record
