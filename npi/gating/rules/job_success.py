"""Enough jobs complete."""

from collections import Counter

from npi.gating.rules.support.confidence import share_mark, share_sample
from npi.gating.rules.support.findings import Finding, Outcome
from npi.gating.rules.support.jobs import jobs_of, took_part
from npi.gating.selection.scope import EvidenceScope
from npi.model.program.rules import JobSuccess


def judge(rule: JobSuccess, scope: EvidenceScope) -> Finding:
    if not (found := jobs_of(rule, scope)):
        return Finding()
    ignored = {state.upper() for state in rule.ignore_states}
    # A job with a state is left out only by the rule's list, so an empty list counts cancellations.
    jobs = [job for job in found if (job.state not in ignored if job.state else not job.skipped)]
    outcomes = Counter[Outcome]("fail" if job.skipped else job.outcome for job in jobs)
    remarks = []
    if states := Counter(job.state for job in jobs if job.outcome != "pass" and job.state):
        remarks.append(", ".join(f"{number:,} {state}" for state, number in sorted(states.items())))
    if left_out := len(found) - len(jobs):
        remarks.append(f"{left_out:,} cancelled or otherwise left out")
    return Finding(
        took_part(jobs, scope),
        share_mark(rule, outcomes, "job", (jobs or found)[-1].record.time),
        sample=share_sample(len(jobs) - outcomes["pass"], len(jobs), "job", rule.confidence),
        remarks=remarks,
    )
