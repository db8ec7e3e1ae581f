"""Hours of passing runs since the last failure."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from npi.gating.rules.base import Per
from npi.gating.rules.support.findings import Finding, Rating, hours, worst
from npi.gating.rules.support.grades import by_status
from npi.gating.rules.support.jobs import JobRule, Jobs
from npi.gating.rules.support.observed_time import covered
from npi.gating.rules.support.per_test import LatestResults, of_test, with_gaps
from npi.gating.selection.identities import Identities
from npi.gating.selection.scope import EvidenceScope
from npi.model.evidence.columns import STATUSES, TICKS_PER_SECOND, time_of
from npi.model.evidence.results import Selection
from npi.model.evidence.series_index import Array
from npi.model.formatting import format_number
from npi.model.program.criteria import Criterion, Sample


class Soak(JobRule):
    """So many hours of passing runs since the last failure."""

    kind: Literal["soak"]
    hours: Annotated[float, Field(gt=0)]
    unbroken: bool = False
    """One run must last that long."""
    per: Per = "node"

    harmful_statuses = ("warn", "fail")

    def counts_roster(self, criterion: Criterion) -> bool:
        return self.per == "node"

    def examine(self, scope: EvidenceScope) -> Finding:
        jobs = Jobs.of(self, scope)
        jobs = jobs[~jobs.skipped]
        goal = (
            f"{format_number(self.hours)} h in one run" if self.unbroken else f"{format_number(self.hours)} h"
        )
        latest = LatestResults(scope, self.subjects[0], by_status)
        if scope.per_node:
            by_node = scope.rows_by_node(jobs.runs).items()
            ratings = with_gaps(
                {node: self._each_test(jobs, rows, latest.tests) for node, rows in by_node}, latest
            )
            return Finding(ratings, passing=f"soaked for {goal}", failing="failing their latest run")
        if not jobs:
            return Finding()
        whole = self._each_test(jobs, np.arange(len(jobs)), latest.tests)
        words = {
            "pass": f"Soaked for {hours((whole.value or 0) * 3600)} (the bar is {goal})",
            "fail": f"The latest run failed ({whole.note})",
            "unknown": f"Soaked for {whole.note}",
        }
        return Finding(
            jobs.took_part(),
            whole._replace(note=words[whole.outcome]),
            sample=Sample(size=len(jobs), of="run"),
        )

    def failed_attempts(self, scope: EvidenceScope) -> int:
        return int(Jobs.of(self, scope).failed.sum())

    def _each_test(self, jobs: Jobs, rows: Array, tests: Identities) -> Rating:
        """All runs add up, but a test that has failed must soak again by itself."""
        pooled = self._soaked(jobs, rows)
        if tests.is_plain or not jobs.failed[rows].any():
            return pooled
        positions = jobs.runs.series[rows]
        series = {place: jobs.runs.index[place] for place in np.unique(positions).tolist()}
        labels = tests.on_one_node(list(series.values()))
        keys = {place: (tests.device(each), labels[each.id]) for place, each in series.items()}
        ratings = []
        for device, own in {keys[place] for place in positions[jobs.failed[rows]].tolist()}:
            same = [
                place
                for place, (on, has) in keys.items()
                if own <= has and (device == on or None in (device, on))
            ]
            name = tests.name(next(series[place] for place in same if keys[place] == (device, own)), own)
            ratings.append(of_test(self._soaked(jobs, rows[np.isin(positions, same)]), name, own))
        return worst(
            ratings
            if pooled.outcome == "fail" and any(r.outcome == "fail" for r in ratings)
            else [*ratings, pooled]
        )

    def _soaked(self, jobs: Jobs, rows: Array) -> Rating:
        """A failure starts the count again, and runs that overlap count once."""
        time, newest = jobs.runs.time, rows[-1]
        failures = rows[jobs.failed[rows]]
        if len(failures):
            failed = time[failures[-1]]
            rows = rows[rows.searchsorted(time.searchsorted(failed, "right")) :]
        passes = rows[jobs.passed[rows]]
        if len(failures) and not len(passes):
            return _failure(jobs, failures[-1])
        start, end = jobs.start[passes], time[passes]
        start = np.maximum(start, failed) if len(failures) else start
        seconds = (
            int((end - start).max(initial=0)) / TICKS_PER_SECOND if self.unbroken else covered(start, end)
        )
        last = time_of(time[newest])
        if seconds < self.hours * 3600:
            note = f"only {hours(seconds)} of {format_number(self.hours)} h"
            return Rating("unknown", last, note, seconds / 3600)
        if not (jobs.passed[newest] or jobs.failed[newest]):
            return Rating("unknown", last, f"{hours(seconds)}, but the latest run's end is unknown")
        return Rating("pass", last, value=seconds / 3600)


def _failure(jobs: Jobs, row: int) -> Rating:
    """Its note is the job's state or, with none, the result's message."""
    runs = jobs.runs
    series, time, status = runs.index[runs.series[row]], time_of(runs.time[row]), STATUSES[runs.status[row]]
    if state := series.labels.get("state", "").upper():
        return Rating(
            "fail", time, state, badness=status == "fail", how="failed" if status == "fail" else "warned"
        )
    records = jobs.scope.inputs.evidence.records(Selection((series.id,), time, time, (status,)))
    return by_status(max(records, key=lambda record: (record.value or 0, record.details)))
