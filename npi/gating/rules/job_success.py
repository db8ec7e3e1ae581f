"""Enough jobs complete."""

from collections import Counter
from typing import Literal

import numpy as np

from npi.gating.rules.support.confidence import share_rating, share_sample
from npi.gating.rules.support.findings import Finding, Outcome
from npi.gating.rules.support.jobs import JobRule, Jobs
from npi.gating.selection.scope import BROKEN, EvidenceScope
from npi.model.base import Ids
from npi.model.program.faults import SHARE
from npi.model.program.quantities import Confidence, Count, Share


class JobSuccess(JobRule):
    """Enough jobs complete."""

    kind: Literal["job_success"]
    at_least: Share
    min_runs: Count = 1
    confidence: Confidence | None = None
    ignore_states: Ids = ("CANCELLED", "PREEMPTED")

    harmful_statuses = BROKEN
    is_rate = True

    def examine(self, scope: EvidenceScope) -> Finding:
        if not (found := Jobs.of(self, scope)):
            return Finding()
        # A job with a state is left out only by the rule's list, so an empty list counts cancellations.
        jobs = found[~np.where(found.in_state([""]), found.skipped, found.in_state(self.ignore_states))]
        passes, failures = int(jobs.passed.sum()), int((jobs.failed | jobs.skipped).sum())
        outcomes = Counter[Outcome](
            {"pass": passes, "fail": failures, "unknown": len(jobs) - passes - failures}
        )
        newest, remarks = (jobs or found).newest, []
        if states := jobs[~jobs.passed].state_counts():
            remarks.append(", ".join(f"{number:,} {state}" for state, number in sorted(states.items())))
        if left_out := len(found) - len(jobs):
            remarks.append(f"{left_out:,} cancelled or otherwise left out")
        return Finding(
            jobs.took_part(),
            share_rating(outcomes, "job", newest, self.at_least, self.min_runs, self.confidence),
            sample=share_sample(len(jobs) - passes, len(jobs), "job", self.confidence),
            remarks=remarks,
            unit=SHARE,
            causes=jobs.causes(jobs.failed | jobs.skipped),
        )
