"""Enough jobs complete."""

from collections import Counter
from typing import Literal

from npi.gating.rules.support.confidence import share_rating, share_sample
from npi.gating.rules.support.findings import Finding, Outcome
from npi.gating.rules.support.jobs import JobRule, jobs_of, took_part
from npi.gating.selection.scope import BROKEN, EvidenceScope
from npi.model.base import Ids
from npi.model.program.quantities import Confidence, Count, Share


class JobSuccess(JobRule):
    """Enough jobs complete."""

    kind: Literal["job_success"]
    at_least: Share
    min_runs: Count = 1
    confidence: Confidence | None = None
    ignore_states: Ids = ("CANCELLED", "PREEMPTED")

    harmful_statuses = BROKEN

    def examine(self, scope: EvidenceScope) -> Finding:
        if not (found := jobs_of(self, scope)):
            return Finding()
        ignored = {state.upper() for state in self.ignore_states}
        # A job with a state is left out only by the rule's list, so an empty list counts cancellations.
        jobs = [job for job in found if (job.state not in ignored if job.state else not job.skipped)]
        outcomes = Counter[Outcome]("fail" if job.skipped else job.outcome for job in jobs)
        newest, remarks = (jobs or found)[-1].record.time, []
        if states := Counter(job.state for job in jobs if job.outcome != "pass" and job.state):
            remarks.append(", ".join(f"{number:,} {state}" for state, number in sorted(states.items())))
        if left_out := len(found) - len(jobs):
            remarks.append(f"{left_out:,} cancelled or otherwise left out")
        return Finding(
            took_part(jobs, scope),
            share_rating(outcomes, "job", newest, self.at_least, self.min_runs, self.confidence),
            sample=share_sample(len(jobs) - outcomes["pass"], len(jobs), "job", self.confidence),
            remarks=remarks,
        )
