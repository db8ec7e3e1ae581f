"""Failures per 1,000 node-days, with a bound on what a short test can show."""

from math import fsum

from npi.gating.rules.support.confidence import highest_count, rate_sample
from npi.gating.rules.support.findings import Finding, NodeOutcome, Outcome, percent
from npi.gating.rules.support.jobs import Job, jobs_of, nothing_finished, took_part
from npi.gating.rules.support.observed_time import DAY
from npi.gating.selection.scope import EvidenceScope
from npi.model.formatting import format_number, pluralize
from npi.model.program.rules import FailureRate


def judge(rule: FailureRate, scope: EvidenceScope) -> Finding:
    if not (jobs := jobs_of(rule, scope)):
        return Finding()
    time, node_days = jobs[-1].record.time, fsum(job.seconds * job.nodes for job in jobs) / DAY
    if doubt := nothing_finished(jobs):
        return doubt
    outcomes = [_outcome(rule, job) for job in jobs]
    failures, doubtful = outcomes.count("fail"), outcomes.count("unknown")
    rate = 1000 * failures / node_days
    bound = 1000 * highest_count(failures + doubtful, rule.confidence) / node_days
    note = f"{pluralize(failures, 'failure')} in {format_number(round(node_days, 1))} node-days"
    note += (
        f" is {format_number(round(rate, 2))} per 1,000 (the bar is at most {format_number(rule.at_most)})"
    )
    outcome: Outcome = "fail" if rate > rule.at_most else "pass"
    if rate <= rule.at_most < bound:
        outcome, needed = "unknown", node_days * bound / rule.at_most
        note += (
            f", but {percent(rule.confidence)} confidence takes {format_number(int(needed) + 1)} node-days"
        )
    return Finding(
        took_part(jobs, scope),
        NodeOutcome(outcome, time, note, rate),
        sample=rate_sample(failures + doubtful, node_days, rule.confidence),
        remarks=[f"{pluralize(doubtful, 'job')} with an unknown end counted in the bound"]
        if doubtful
        else (),
    )


def _outcome(rule: FailureRate, job: Job) -> Outcome:
    if rule.states and job.state:
        if job.state in map(str.upper, rule.states):
            return "fail"
        return "unknown" if job.record.status == "error" else "pass"
    return "pass" if job.skipped else job.outcome
