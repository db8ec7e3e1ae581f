"""Judges a criterion on its evidence alone. Waivers come afterwards."""

from dataclasses import replace
from datetime import datetime

from npi.gating.case import Case
from npi.gating.counting.scope import Scope, counts_roster, reach
from npi.gating.rollcall import RollCall
from npi.gating.rules import attested, subjects_of
from npi.gating.rules.attested import attesters
from npi.gating.rules.findings import Mark, on_hosts
from npi.gating.rules.grades import by_status
from npi.gating.rules.samples import share_sample
from npi.gating.setbacks import result_times
from npi.gating.summaries import off_roster_clause, summary_of, uncounted_clause
from npi.model.criteria import Criterion, Sample, Verdict
from npi.model.duration import as_timedelta
from npi.model.marks import INSTANT
from npi.model.rules import Attested, MeasuredRule, WindowRule
from npi.model.wording import day, some

__all__ = ["Case", "attesters", "counts_roster", "judge_criterion", "result_times"]


def judge_criterion(case: Case, criterion: Criterion) -> Verdict:
    if isinstance(criterion.rule, Attested):
        verdict = attested.judge(criterion.rule, case, criterion)
    else:
        verdict = _verdict(current_call(case, criterion, criterion.rule))
    if verdict.state == "met" and (change := _next_build(case, criterion)):
        return verdict.model_copy(update={"lapses": min(change, verdict.lapses or change)})
    return verdict


def current_call(case: Case, criterion: Criterion, rule: MeasuredRule) -> RollCall:
    fresh_since = case.moment - as_timedelta(rule.max_age) if rule.max_age else None
    return RollCall(Scope.current(case, criterion, rule), fresh_since)


def former_call(call: RollCall, *, any_build: bool) -> RollCall:
    """The same without the limit of age. A window ends with the newest result, and not now."""
    scope = replace(call.scope, since=None, any_build=any_build)
    if isinstance(scope.rule, WindowRule) and scope.rule.window:
        times = (
            record.time for subject in subjects_of(scope.rule) for record in scope.view(subject).latest()
        )
        scope = replace(scope, since=max(times, default=scope.case.moment) - as_timedelta(scope.rule.window))
    return RollCall(scope)


def off_roster(scope: Scope) -> dict[str, Mark]:
    records = (record for subject in subjects_of(scope.rule) for record in scope.off_roster(subject).latest())
    marks = on_hosts(((record.series.node, by_status(record)) for record in records), scope.roster)
    return {node: marks[node] for node in sorted(marks) if scope.roster.strangers(node)}


def _verdict(call: RollCall) -> Verdict:
    strangers, met = off_roster(call.scope), call.state == "met"
    summary = summary_of(call)
    verdict = Verdict(
        state=call.state,
        summary=summary,
        failing=tuple(sorted(call.failing)),
        silent=call.silent,
        unexplained=call.unexplained,
        tolerated=call.tolerated,
        off_roster=tuple(strangers),
        value=call.whole.value if call.whole else None,
        sample=call.finding.sample or _nodes_heard(call),
        first_pass=call.finding.first_pass,
        newest=call.newest,
        lapses=call.lapses if met else None,
    )
    verdict = _stale(call, verdict) if call.state == "missing" else verdict
    clauses = (
        verdict.summary,
        uncounted_clause(call.scope) if verdict.state in ("missing", "stale") else "",
        _strange_builds_clause(call) if met else "",
        off_roster_clause(strangers) if strangers else "",
    )
    return verdict.model_copy(update={"summary": "; ".join(filter(None, clauses))})


def _strange_builds_clause(call: RollCall) -> str:
    """A slip in a build's name can keep a failure out of the count, or let an old pass into it."""
    scope, counted = call.scope, [mark.time for mark in (*call.marks.values(), call.whole) if mark]
    records = (
        each for subject in subjects_of(scope.rule) for each in scope.of_strange_builds(subject).latest()
    )
    since = min(counted, default=scope.case.moment)
    builds = sorted({str(record.series.build) for record in records if record.time >= since})
    return f"recent results name a build that the program does not list ({some(builds, 3)})" if builds else ""


def _stale(call: RollCall, missing: Verdict) -> Verdict:
    """Stale, if there would be enough evidence but for its age or its build."""
    scope = call.scope
    former = same_build = former_call(call, any_build=False) if reach(scope.rule) else call
    if former.state == "missing" and _has_other_builds(scope):
        former = former_call(call, any_build=True)
    if former.state == "missing" or not former.newest:
        return missing
    cause = "too old" if former is same_build else "from another build"
    if call.marks:
        summary = f"{missing.summary}; the rest of the evidence is {cause}"
        if former.state == "failed":
            summary += f" ({summary_of(former)})"
    else:
        last = day(former.newest.astimezone(scope.case.program.zone))
        summary = f"{cause.capitalize()} ({last}): {summary_of(former)}"
    changes = {
        "summary": summary,
        "newest": former.newest,
        "unresolved_failure": same_build.state == "failed",
    }
    return missing.model_copy(update={"state": "stale", **changes})


def _has_other_builds(scope: Scope) -> bool:
    anywhen = replace(scope, any_build=True, since=None)
    same = replace(scope, since=None)
    return any(anywhen.view(subject).parts != same.view(subject).parts for subject in subjects_of(scope.rule))


def _nodes_heard(call: RollCall) -> Sample | None:
    heard = len(call.roster) - len(call.silent)
    return share_sample(len(call.failing), heard, "node") if heard else None


def _next_build(case: Case, criterion: Criterion) -> datetime | None:
    """The last moment before a dated build outdates the present one's evidence."""
    builds, components = case.builds, criterion.depends_on
    coming = (time for time, _ in builds.changes if time > case.moment)
    outdating = (
        time for time in coming if not builds.belongs(None, case.moment, builds.at(time, components))
    )
    return next((time - INSTANT for time in outdating), None)
