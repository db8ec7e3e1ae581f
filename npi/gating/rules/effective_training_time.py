"""The share of the jobs' time that went into training that was kept."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from math import fsum
from typing import Literal

from npi.gating.rules.base import ObservationRule
from npi.gating.rules.support.findings import Finding, Rating, hours, percent
from npi.gating.rules.support.jobs import Job, JobRule, jobs_of, nothing_finished, took_part
from npi.gating.rules.support.observed_time import Observation, covered
from npi.gating.selection.scope import EvidenceScope
from npi.model.formatting import pluralize
from npi.model.plan.duration import Age, Duration, as_timedelta
from npi.model.program.criteria import Sample
from npi.model.program.quantities import Share, Span


class EffectiveTrainingTime(JobRule, ObservationRule):
    """Enough of the jobs' time is left after restarts, and after the work lost since a checkpoint."""

    kind: Literal["effective_training_time"]
    at_least: Share
    checkpoint_every: Span = Duration(1, "h", elapsed=True)
    restart: Age = Duration(10, "m", elapsed=True)

    def examine(self, scope: EvidenceScope) -> Finding:
        if not (jobs := jobs_of(self, scope)):
            return Finding()
        if doubt := nothing_finished(jobs):
            return doubt
        time, interrupted = jobs[-1].record.time, sum(job.outcome != "pass" for job in jobs)
        held = fsum(job.seconds * job.nodes for job in jobs) + fsum(_waits(jobs))
        share = fsum(self._productive(job) * job.nodes for job in jobs) / held
        note = f"{percent(share, self.at_least)} of {hours(held)} of node time was productive"
        note += f" (the bar is {percent(self.at_least)}), with {pluralize(interrupted, 'interruption')}"
        ran = Observation(covered(job.interval for job in jobs), time).rating(self.min_span)
        return Finding(
            took_part(jobs, scope),
            Rating("fail" if share < self.at_least else ran.outcome, time, note, share),
            sample=Sample(size=len(jobs), of="job"),
            remarks=[ran.note] if ran.note else (),
        )

    def _productive(self, job: Job) -> float:
        """Each attempt pays for a start. An interrupted one loses half a checkpoint interval, on average."""
        lost = as_timedelta(self.restart)
        if job.outcome != "pass":
            lost += as_timedelta(self.checkpoint_every) / 2
        return max(job.seconds - lost.total_seconds(), 0)


def _waits(jobs: Sequence[Job]) -> Iterator[float]:
    """The node-seconds for which requeued jobs stood still."""
    ended: dict[str, datetime] = {}
    for job in jobs:
        if job.id:
            if job.id in ended:
                yield max((job.record.time - ended[job.id]).total_seconds() - job.seconds, 0) * job.nodes
            ended[job.id] = job.record.time
