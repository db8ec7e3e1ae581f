"""Hours of passing runs since the last failure."""

from collections.abc import Sequence

from npi.gating.counting.scope import Scope
from npi.gating.rules.findings import Finding, Mark, by_node, hours
from npi.gating.rules.grades import by_status
from npi.gating.rules.jobs import Job, jobs_of, took_part
from npi.gating.rules.watch import covered
from npi.model.criteria import Sample
from npi.model.rules import Soak
from npi.model.wording import figure


def judge(rule: Soak, scope: Scope) -> Finding:
    jobs = [job for job in jobs_of(rule, scope) if not job.skipped]
    goal = f"{figure(rule.hours)} h in one run" if rule.unbroken else f"{figure(rule.hours)} h"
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


def _soaked(rule: Soak, jobs: Sequence[Job]) -> Mark:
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
        return Mark(
            "unknown", newest.time, f"only {hours(seconds)} of {figure(rule.hours)} h", seconds / 3600
        )
    if jobs[-1].outcome == "unknown":
        return Mark("unknown", newest.time, f"{hours(seconds)}, but the latest run's end is unknown")
    return Mark("pass", newest.time, value=seconds / 3600)
