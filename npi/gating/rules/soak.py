"""Hours of passing runs since the last failure."""

from collections.abc import Sequence

from npi.gating.rules.support.findings import Finding, NodeOutcome, by_node, hours
from npi.gating.rules.support.grades import by_status
from npi.gating.rules.support.jobs import Job, jobs_of, took_part
from npi.gating.rules.support.observed_time import covered
from npi.gating.selection.scope import EvidenceScope
from npi.model.formatting import format_number
from npi.model.program.criteria import Sample
from npi.model.program.rules import Soak


def judge(rule: Soak, scope: EvidenceScope) -> Finding:
    jobs = [job for job in jobs_of(rule, scope) if not job.skipped]
    goal = f"{format_number(rule.hours)} h in one run" if rule.unbroken else f"{format_number(rule.hours)} h"
    if scope.per_node:
        marks = {node: _soaked(rule, own) for node, own in by_node(jobs, scope.roster).items()}
        return Finding(marks, passing=f"soaked for {goal}", failing="failing their latest run")
    if not jobs:
        return Finding()
    whole = _soaked(rule, jobs)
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


def _soaked(rule: Soak, jobs: Sequence[Job]) -> NodeOutcome:
    """A failure starts the count again, and runs that overlap count once."""
    failure = next((job for job in reversed(jobs) if job.outcome == "fail"), None)
    runs = [job.interval for job in jobs if job.outcome == "pass"]
    if failure:
        failed = failure.record.time
        if not (runs := [(max(start, failed), end) for start, end in runs if end > failed]):
            mark = by_status(failure.record)
            return mark._replace(note=failure.state or mark.note)
    seconds = max((covered([run]) for run in runs), default=0) if rule.unbroken else covered(runs)
    newest = jobs[-1].record
    if seconds < rule.hours * 3600:
        return NodeOutcome(
            "unknown", newest.time, f"only {hours(seconds)} of {format_number(rule.hours)} h", seconds / 3600
        )
    if jobs[-1].outcome == "unknown":
        return NodeOutcome("unknown", newest.time, f"{hours(seconds)}, but the latest run's end is unknown")
    return NodeOutcome("pass", newest.time, value=seconds / 3600)
