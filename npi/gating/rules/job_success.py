"""Enough jobs complete."""

from collections import Counter

from npi.gating.counting.scope import Scope
from npi.gating.rules.findings import Finding, Outcome
from npi.gating.rules.jobs import jobs_of, took_part
from npi.gating.rules.shares import sample_of, share_mark
from npi.model.rules import JobSuccess


def judge(rule: JobSuccess, scope: Scope) -> Finding:
    ignored = {state.upper() for state in rule.ignore_states}
    found = jobs_of(rule, scope)
    jobs = [job for job in found if job.state not in ignored and (job.state or not job.skipped)]
    if not found:
        return Finding()
    outcomes = Counter[Outcome]("fail" if job.skipped else job.outcome for job in jobs)
    states = Counter(job.state for job in jobs if job.outcome != "pass" and job.state)
    remarks = [
        ", ".join(f"{number:,} {state}" for state, number in sorted(states.items())),
        f"{len(found) - len(jobs):,} cancelled or otherwise left out" * (len(found) > len(jobs)),
    ]
    return Finding(
        took_part(jobs, scope),
        share_mark(rule, outcomes, "job", (jobs or found)[-1].record.time),
        sample=sample_of(len(jobs) - outcomes["pass"], len(jobs), "job", rule.confidence),
        remarks=list(filter(None, remarks)),
    )
