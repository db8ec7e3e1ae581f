"""Hours of passing runs since the last failure."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from npi.gating.rules.base import Per
from npi.gating.rules.support.findings import Finding, Rating, by_node, hours
from npi.gating.rules.support.grades import by_status
from npi.gating.rules.support.jobs import Job, JobRule, jobs_of, took_part
from npi.gating.rules.support.observed_time import covered
from npi.gating.selection.scope import EvidenceScope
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
        jobs = [job for job in jobs_of(self, scope) if not job.skipped]
        goal = (
            f"{format_number(self.hours)} h in one run" if self.unbroken else f"{format_number(self.hours)} h"
        )
        if scope.per_node:
            ratings = {node: self._soaked(own) for node, own in by_node(jobs, scope.roster).items()}
            return Finding(ratings, passing=f"soaked for {goal}", failing="failing their latest run")
        if not jobs:
            return Finding()
        whole = self._soaked(jobs)
        words = {
            "pass": f"Soaked for {hours((whole.value or 0) * 3600)} (the bar is {goal})",
            "fail": f"The latest run failed ({whole.note})",
            "unknown": f"Soaked for {whole.note}",
        }
        return Finding(
            took_part(jobs, scope),
            whole._replace(note=words[whole.outcome]),
            sample=Sample(size=len(jobs), of="run"),
        )

    def _soaked(self, jobs: Sequence[Job]) -> Rating:
        """A failure starts the count again, and runs that overlap count once."""
        failure = next((job for job in reversed(jobs) if job.outcome == "fail"), None)
        runs = [job.interval for job in jobs if job.outcome == "pass"]
        if failure:
            failed = failure.record.time
            if not (runs := [(max(start, failed), end) for start, end in runs if end > failed]):
                rating = by_status(failure.record)
                return rating._replace(note=failure.state or rating.note)
        seconds = max((covered([run]) for run in runs), default=0) if self.unbroken else covered(runs)
        newest = jobs[-1].record
        if seconds < self.hours * 3600:
            return Rating(
                "unknown",
                newest.time,
                f"only {hours(seconds)} of {format_number(self.hours)} h",
                seconds / 3600,
            )
        if jobs[-1].outcome == "unknown":
            return Rating("unknown", newest.time, f"{hours(seconds)}, but the latest run's end is unknown")
        return Rating("pass", newest.time, value=seconds / 3600)
