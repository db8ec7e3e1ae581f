"""Failures per 1,000 node-days, with a bound on what a short test can show."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from npi.gating.rules.support.confidence import highest_count, rate_sample
from npi.gating.rules.support.findings import Finding, Outcome, Rating, percent
from npi.gating.rules.support.jobs import JobRule, Jobs
from npi.gating.rules.support.observed_time import DAY
from npi.gating.selection.scope import BROKEN, EvidenceScope
from npi.model.base import Ids
from npi.model.evidence.series_index import Array
from npi.model.formatting import format_number, pluralize
from npi.model.program.quantities import Confidence


class FailureRate(JobRule):
    """Failures per 1,000 node-days are under the bar, and so is the rate's upper bound."""

    kind: Literal["failure_rate"]
    at_most: Annotated[float, Field(ge=0.000001)]
    confidence: Confidence = 0.9
    states: Ids = ()
    """The job states that count as failures. By default, every failed job counts."""

    harmful_statuses = BROKEN
    is_rate = True

    def examine(self, scope: EvidenceScope) -> Finding:
        if not (jobs := Jobs.of(self, scope)):
            return Finding()
        if doubt := jobs.nothing_finished():
            return doubt
        time, node_days = jobs.newest, jobs.busy_seconds() / DAY
        failed, unknown = self._failed_and_unknown(jobs)
        failures, doubtful = int(failed.sum()), int(unknown.sum())
        rate = 1000 * failures / node_days
        bound = 1000 * highest_count(failures + doubtful, self.confidence) / node_days
        note = f"{pluralize(failures, 'failure')} in {format_number(round(node_days, 1))} node-days"
        note += f" is {format_number(round(rate, 2))} per 1,000"
        note += f" (the bar is at most {format_number(self.at_most)})"
        outcome: Outcome = "fail" if rate > self.at_most else "pass"
        if rate <= self.at_most < bound:
            outcome, needed = "unknown", int(node_days * bound / self.at_most) + 1
            note += f", but {percent(self.confidence)} confidence takes {format_number(needed)} node-days"
        return Finding(
            jobs.took_part(),
            Rating(outcome, time, note, rate, how="above"),
            causes=jobs.causes(failed),
            sample=rate_sample(failures + doubtful, node_days, self.confidence),
            remarks=[f"{pluralize(doubtful, 'job')} with an unknown end counted in the bound"]
            if doubtful
            else (),
        )

    def _failed_and_unknown(self, jobs: Jobs) -> tuple[Array, Array]:
        failed, unknown = jobs.failed, jobs.runs.has([None, "error"])
        if self.states:
            stateless, listed = jobs.in_state([""]), jobs.in_state(self.states)
            failed = np.where(stateless, failed, listed)
            unknown = np.where(stateless, unknown, jobs.runs.has(["error"]) & ~listed)
        return failed, unknown
