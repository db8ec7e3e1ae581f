"""What "the latest result" means, for a node and for a run."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime, timedelta

from npi.gating.counting.roster import Roster
from npi.gating.counting.view import View
from npi.gating.rules.findings import Mark, by_node, worst
from npi.model.evidence import Record, Status

Grade = Callable[[Record], Mark]

DECISIVE: tuple[Status | None, ...] = (None, "pass", "warn", "fail")
"""An error or a skip says nothing, and so clears no failure."""
LONGEST_RUN = timedelta(days=30)
_MOST_JOBS = 100


def recent(view: View, depth: int = 1) -> list[Record]:
    """Each series' newest results and, behind an error or a skip, the last one that said something."""
    records = view.latest(depth)
    if undecided := [record.series for record in records if record.status not in DECISIVE]:
        records += view.only(undecided).having(DECISIVE).latest()
    return records


def node_marks(records: Iterable[Record], roster: Roster, grade: Grade, runs: int = 1) -> dict[str, Mark]:
    """Each node's worst device. A device passes when its newest `runs` runs all do."""
    return {
        node: grade(own[0])
        if len(own) == runs == 1
        else worst([streak(by_time(lane), grade, runs) for lane in lanes(own)])
        for node, own in by_node(records, roster).items()
    }


def lanes(records: Sequence[Record]) -> list[list[Record]]:
    """One node's results by device. One GPU's pass does not clear another's failure.

    A later result for the whole node replaces those for its devices, and the other way round.
    """
    devices: dict[str | None, list[Record]] = defaultdict(list)
    for record in records:
        devices[record.series.device].append(record)
    if None not in devices or len(devices) == 1:
        return list(devices.values())
    whole = devices.pop(None)
    kept = [lane for lane in devices.values() if not _replaced(lane, whole)]
    return kept if any(_replaced(whole, lane) for lane in kept) else [*kept, whole]


def _replaced(lane: Sequence[Record], other: Sequence[Record]) -> bool:
    newest = max(record.time for record in lane)
    return any(record.time > newest and record.status in DECISIVE for record in other)


def by_time(records: Iterable[Record]) -> list[list[Record]]:
    """Runs, newest first."""
    runs: dict[datetime, list[Record]] = defaultdict(list)
    for record in records:
        runs[record.time].append(record)
    return [runs[time] for time in sorted(runs, reverse=True)]


def latest_runs(view: View, depth: int = 1) -> list[list[Record]]:
    """Newest first. The first holds all values of the newest job, whenever each was reported."""
    runs = by_time(recent(view, depth))
    jobs = sorted({job for record in runs[0] if (job := record.job)})[:_MOST_JOBS] if runs else ()
    if not jobs:
        return runs
    took_part = view.only(record.series for run in runs for record in run if record.job in jobs)
    newest = runs[0][0].time
    earlier = [r for r in took_part.between(newest - LONGEST_RUN).of_jobs(jobs).records() if r.time < newest]
    others = [record for run in runs[1:] for record in run if record.job not in jobs]
    if earlier and depth > 1:  # the job's own values have crowded out the runs before it
        others = [record for record in recent(view, depth + len(earlier)) if record.time < newest]
    return [runs[0] + earlier, *by_time(record for record in others if record.job not in jobs)]


def streak(runs: Sequence[Sequence[Record]], grade: Grade, wanted: int = 1) -> Mark:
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


def _graded(run: Collection[Record], grade: Grade) -> Mark:
    return worst([grade(record) for record in run])._replace(time=max(record.time for record in run))
