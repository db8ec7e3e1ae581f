"""Failures per 1,000 node-days, with a bound on what a short test can show."""

from math import fsum

from npi.gating.counting.scope import Scope
from npi.gating.rules.confidence import highest_count
from npi.gating.rules.findings import Finding, Mark, Outcome, percent
from npi.gating.rules.jobs import Job, jobs_of, nothing_finished, took_part
from npi.gating.rules.samples import rate_sample
from npi.gating.rules.watch import DAY
from npi.model.rules import FailureRate
from npi.model.wording import count, figure


def judge(rule: FailureRate, scope: Scope) -> Finding:
    if not (jobs := jobs_of(rule, scope)):
        return Finding()
    time, node_days = jobs[-1].record.time, fsum(job.seconds * job.nodes for job in jobs) / DAY
    if doubt := nothing_finished(jobs):
        return doubt
    outcomes = [_outcome(rule, job) for job in jobs]
    failures, doubtful = outcomes.count("fail"), outcomes.count("unknown")
    rate = 1000 * failures / node_days
    bound = 1000 * highest_count(failures + doubtful, rule.confidence) / node_days
    note = f"{count(failures, 'failure')} in {figure(round(node_days, 1))} node-days"
    note += f" is {figure(round(rate, 2))} per 1,000 (the bar is at most {figure(rule.at_most)})"
    outcome: Outcome = "fail" if rate > rule.at_most else "pass"
    if rate <= rule.at_most < bound:
        outcome, needed = "unknown", node_days * bound / rule.at_most
        note += f", but {percent(rule.confidence)} confidence takes {figure(int(needed) + 1)} node-days"
    return Finding(
        took_part(jobs, scope),
        Mark(outcome, time, note, rate),
        sample=rate_sample(failures + doubtful, node_days, rule.confidence),
        remarks=[f"{count(doubtful, 'job')} with an unknown end counted in the bound"] if doubtful else (),
    )


def _outcome(rule: FailureRate, job: Job) -> Outcome:
    if rule.states and job.state:
        if job.state in map(str.upper, rule.states):
            return "fail"
        return "unknown" if job.record.status == "error" else "pass"
    return "pass" if job.skipped else job.outcome
