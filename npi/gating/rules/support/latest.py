"""What "the latest result" means, for a node and for a run."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime, timedelta

from npi.gating.rules.support.findings import Rating, by_node, worst
from npi.gating.selection.roster import Roster
from npi.gating.selection.view import ResultView
from npi.model.evidence.results import Record, Status

Grade = Callable[[Record], Rating]

PASSED_OR_FAILED: tuple[Status, ...] = ("pass", "warn", "fail")
DECISIVE: tuple[Status | None, ...] = (None, *PASSED_OR_FAILED)
"""An error or a skip says nothing, and so clears no failure."""
_MAX_RUN = timedelta(days=30)
_MAX_JOBS = 100


def recent(view: ResultView, depth: int = 1) -> list[Record]:
    """Each series' newest results and, behind an error or a skip, the last one that said something."""
    records = view.latest(depth)
    if undecided := [record.series for record in records if record.status not in DECISIVE]:
        records += view.only(undecided).having(DECISIVE).latest()
    return records


def node_ratings(records: Iterable[Record], roster: Roster, grade: Grade, runs: int = 1) -> dict[str, Rating]:
    """Each node's worst device. A device passes when its newest `runs` runs all do."""
    ratings = {}
    for node, own in by_node(records, roster).items():
        if len(own) == runs == 1:  # most nodes of a large fleet
            ratings[node] = grade(own[0])
        else:
            ratings[node] = worst([streak(by_time(group), grade, runs) for group in by_device(own)])
    return ratings


def by_device(records: Sequence[Record]) -> list[list[Record]]:
    """One node's results by device. One GPU's pass clears neither another's failure nor the whole node's.

    A later result for the whole node replaces those for its devices, and later ones for all its devices
    replace it. A failure that was replaced stays in the group, where it still breaks a run of passes.
    """
    devices: dict[str | None, list[Record]] = defaultdict(list)
    for record in records:
        devices[record.series.device].append(record)
    if None not in devices or len(devices) == 1:
        return list(devices.values())
    whole, parts = devices.pop(None), list(devices.values())
    if _retested(whole, parts):
        return [group + _failures(whole) for group in parts]
    kept = [group for group in parts if not _replaced(group, whole)]
    cleared = [record for group in parts if _replaced(group, whole) for record in _failures(group)]
    return [*kept, whole + cleared]


def _retested(whole: Sequence[Record], parts: Sequence[Sequence[Record]]) -> bool:
    """A lone device clears no failure: the node may have others that have never reported."""
    if len(parts) == 1 and _failures(whole):
        return False
    return all(_replaced(whole, group) for group in parts)


def _failures(group: Sequence[Record]) -> list[Record]:
    return [record for record in group if record.status in ("warn", "fail")]


def _replaced(group: Sequence[Record], other: Sequence[Record]) -> bool:
    newest = max(record.time for record in group)
    return any(record.time > newest and record.status in DECISIVE for record in other)


def by_time(records: Iterable[Record]) -> list[list[Record]]:
    """Runs, newest first."""
    runs: dict[datetime, list[Record]] = defaultdict(list)
    for record in records:
        runs[record.time].append(record)
    return [runs[time] for time in sorted(runs, reverse=True)]


def latest_runs(view: ResultView, depth: int = 1) -> list[list[Record]]:
    """Newest first. The first holds all values of the newest job, whenever each was reported."""
    records = recent(view, depth)
    runs = by_time(records)
    jobs = sorted({job for record in runs[0] if (job := record.job)})[:_MAX_JOBS] if runs else ()
    if not jobs:
        return runs
    newest = runs[0][0].time
    took_part = view.only(record.series for record in records if record.job in jobs)
    of_jobs = took_part.since(newest - _MAX_RUN).of_jobs(jobs).records()
    earlier = [record for record in of_jobs if record.time < newest]
    if earlier and depth > 1:  # the job's own values have crowded out the runs before it
        records = recent(view, depth + len(earlier))
    others = (record for record in records if record.time < newest and record.job not in jobs)
    return [runs[0] + earlier, *by_time(others)]


def streak(runs: Sequence[Sequence[Record]], grade: Grade, wanted: int = 1) -> Rating:
    """The newest run decides, by its worst result; a pass needs `wanted` passes in a row."""
    newest = _graded(runs[0], grade)
    if newest.outcome == "unknown":
        said = next((run for run in runs if any(record.status in DECISIVE for record in run)), runs[0])
        return worst((newest, _graded(said, grade)))
    if newest.outcome == "fail" or wanted == 1:
        return newest
    passes = 1
    while passes < min(wanted, len(runs)) and _graded(runs[passes], grade).outcome == "pass":
        passes += 1
    if passes < wanted:
        return newest._replace(outcome="unknown", note=f"only {passes} of {wanted} passes in a row")
    return newest._replace(needs=runs[wanted - 1][0].time)


def _graded(run: Collection[Record], grade: Grade) -> Rating:
    return worst([grade(record) for record in run])._replace(time=max(record.time for record in run))
