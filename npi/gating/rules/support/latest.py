"""What "the latest result" means, for a node and for a run."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime, timedelta

from npi.gating.rules.support.findings import Rating, worst
from npi.gating.rules.support.grades import FAILED
from npi.gating.selection.scope import BROKEN
from npi.gating.selection.view import ResultView
from npi.model.evidence.identity import hides_its_mount, is_sample
from npi.model.evidence.results import Record, Series, Status

Grade = Callable[[Record], Rating]

PASSED_OR_FAILED: tuple[Status, ...] = ("pass", "warn", "fail")
DECISIVE: tuple[Status | None, ...] = (None, *PASSED_OR_FAILED)
"""An error or a skip says nothing, and so clears no failure."""
_MAX_RUN = timedelta(days=30)
_MAX_JOBS = 100
_MAX_JOB = timedelta(hours=12)
"""On one node. A job's name may come again, as that of a nightly job does, and then it is a rerun."""
_MAX_ROUND_OF_MOUNTS = timedelta(seconds=30)


def recent(view: ResultView, depth: int = 1) -> list[Record]:
    """Each series' newest results and, behind an error or a skip, the last one that said something."""
    records = view.latest(depth)
    if undecided := [record.series for record in records if record.status not in DECISIVE]:
        records += view.only(undecided).having(DECISIVE).latest()
    return records


def whole_runs(view: ResultView, depth: int = 1) -> list[Record]:
    """As `recent`, with all results of each series' newest `depth` runs."""
    found, reach = _by_series(recent(view, depth)), depth
    several = [own[0].series for own in found.values() if any(map(_run_key, own))]
    if several and several[0].subject.kind == "check":
        # Only a run with a result that did not pass has a worst one, and those are few and quick to find.
        since = min(record.time for each in several for record in found[each.id]) - _MAX_JOB
        broken = _by_series(view.only(several).having(BROKEN).since(since).latest())
        several = [each for each in several if each.id in broken or _may_go_on(found[each.id])]
        for series, own in broken.items():  # the results of two jobs on one node may alternate
            found[series] += own
    while several:
        reach = depth + 1 if reach == depth else 8 * reach
        deeper = _by_series(view.only(several).latest(reach))
        several = [
            own[0].series
            for own in deeper.values()
            if len({record.time for record in own}) == reach and len(by_run(own)) <= depth
        ]
        for series, own in deeper.items():
            oldest = min(record.time for record in own)
            found[series] = own + [record for record in found[series] if record.time < oldest]
    return [record for own in found.values() for record in (own if len(own) == 1 else _needed(own, depth))]


def _by_series(records: Iterable[Record]) -> dict[int, list[Record]]:
    found: dict[int, list[Record]] = defaultdict(list)
    for record in records:
        found[record.series.id].append(record)
    return found


def _may_go_on(records: Sequence[Record]) -> bool:
    """Whether a job has given several of these results, so that there may be more."""
    return len(records) > 1 and len(by_run(records)) < len({record.time for record in records})


def _needed(records: Sequence[Record], depth: int) -> list[Record]:
    """The newest runs and, if the newest ends in an error or a skip, the last one that said something."""
    runs = by_run(records)
    said = next((place for place, run in enumerate(runs) if any(r.status in DECISIVE for r in run)), 0)
    return [record for place, run in enumerate(runs) if place < depth or place == said for record in run]


def by_device(records: Sequence[Record], device_of: Callable[[Series], str | None]) -> list[list[Record]]:
    """One node's results by device. One GPU's pass clears neither another's failure nor the whole node's.

    A later result for the whole node replaces those for its devices, and later ones for all its devices
    replace it. A failure that was replaced stays in the group, where it still breaks a run of passes.
    """
    devices: dict[str | None, list[Record]] = defaultdict(list)
    for record in records:
        devices[device_of(record.series)].append(record)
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
    return [record for record in group if record.status in FAILED]


def _replaced(group: Sequence[Record], other: Sequence[Record]) -> bool:
    newest = max(record.time for record in group)
    return any(record.time > newest and record.status in DECISIVE for record in other)


def by_time(records: Iterable[Record]) -> list[list[Record]]:
    """Runs, newest first."""
    runs: dict[datetime, list[Record]] = defaultdict(list)
    for record in records:
        runs[record.time].append(record)
    return [runs[time] for time in sorted(runs, reverse=True)]


def by_run(records: Sequence[Record]) -> list[list[Record]]:
    """One node's runs, newest first. The results of one moment are one run, and so are those of one job."""
    if len(records) == 1:
        return [[records[0]]]
    moments = by_time(records)
    if len(moments) == 1:
        return moments
    runs: list[list[Record]] = []
    open_runs: dict[tuple[str, timedelta], list[Record]] = {}
    for moment in moments:
        keys = list(filter(None, map(_run_key, moment)))
        joined = (
            run for key in keys if (run := open_runs.get(key)) and run[0].time - moment[0].time <= key[1]
        )
        if (run := next(joined, None)) is None:
            runs.append(run := [])
        run += moment
        open_runs.update(dict.fromkeys(keys, run))
    return runs


def _run_key(record: Record) -> tuple[str, timedelta] | None:
    """What the results of one run share, and for how long a run can last."""
    if job := record.job:
        return None if is_sample(record.series) else (job, _MAX_JOB)
    return ("", _MAX_ROUND_OF_MOUNTS) if hides_its_mount(record.series) else None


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
