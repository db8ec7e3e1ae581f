"""The share of the jobs' time that went into training that was kept."""

from math import fsum
from typing import Literal

import numpy as np

from npi.gating.rules.base import ObservationRule
from npi.gating.rules.support.findings import Finding, Rating, hours, percent
from npi.gating.rules.support.jobs import JobRule, Jobs
from npi.gating.rules.support.observed_time import Observation, covered
from npi.gating.selection.scope import EvidenceScope
from npi.model.evidence.columns import TICKS_PER_SECOND
from npi.model.evidence.series_index import Array
from npi.model.formatting import pluralize
from npi.model.plan.duration import Age, Duration, as_timedelta
from npi.model.program.criteria import Sample
from npi.model.program.faults import SHARE
from npi.model.program.quantities import Share, Span


class EffectiveTrainingTime(JobRule, ObservationRule):
    """Enough of the jobs' time is left after restarts, and after the work lost since a checkpoint."""

    kind: Literal["effective_training_time"]
    at_least: Share
    checkpoint_every: Span = Duration(1, "h", elapsed=True)
    restart: Age = Duration(10, "m", elapsed=True)

    is_rate = True

    def examine(self, scope: EvidenceScope) -> Finding:
        if not (jobs := Jobs.of(self, scope)):
            return Finding()
        if doubt := jobs.nothing_finished():
            return doubt
        time, interrupted = jobs.newest, int((~jobs.passed).sum())
        held = fsum((jobs.seconds * jobs.nodes).tolist()) + _waited(jobs)
        share = fsum((self._productive(jobs) * jobs.nodes).tolist()) / held
        note = f"{percent(share, self.at_least)} of {hours(held)} of node time was productive"
        note += f" (the bar is {percent(self.at_least)}), with {pluralize(interrupted, 'interruption')}"
        ran = Observation(covered(jobs.start, jobs.runs.time), time).rating(self.min_span)
        return Finding(
            jobs.took_part(),
            Rating("fail" if share < self.at_least else ran.outcome, time, note, share, how="below"),
            sample=Sample(size=len(jobs), of="job"),
            unit=SHARE,
            causes=jobs.causes(~jobs.passed),
            remarks=[ran.note] if ran.note else (),
        )

    def _productive(self, jobs: Jobs) -> Array:
        """Each attempt pays for a start. An interrupted one loses half a checkpoint interval, on average."""
        restart = as_timedelta(self.restart)
        interrupted = restart + as_timedelta(self.checkpoint_every) / 2
        lost = np.where(jobs.passed, restart.total_seconds(), interrupted.total_seconds())
        productive: Array = np.maximum(jobs.seconds - lost, 0)
        return productive


def _waited(jobs: Jobs) -> float:
    """The node-seconds for which requeued jobs stood still."""
    rows = jobs.repeated()
    again = np.diff(jobs.runs.job[rows]) == 0
    between, later = np.diff(jobs.runs.time[rows])[again] / TICKS_PER_SECOND, rows[1:][again]
    return fsum((np.maximum(between - jobs.seconds[later], 0) * jobs.nodes[later]).tolist())
