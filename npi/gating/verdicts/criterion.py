"""Judges a criterion on its evidence alone. Waivers come afterwards."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from operator import attrgetter
from typing import TYPE_CHECKING

from npi.gating.rules.support.confidence import share_sample
from npi.gating.rules.support.findings import Rating, on_hosts
from npi.gating.rules.support.grades import SOUND, by_status
from npi.gating.selection.scope import EvidenceScope
from npi.gating.verdicts.coverage import NodeCoverage
from npi.gating.verdicts.faults import faults_of
from npi.gating.verdicts.late_failures import late_failure
from npi.gating.verdicts.provenance import with_carried_builds, with_typed_in
from npi.gating.verdicts.summaries import off_roster_clause, summary_of, unmet_filters
from npi.model.evidence.results import Series
from npi.model.evidence.vocabulary import CAVEATS
from npi.model.formatting import format_date, truncated_list
from npi.model.ledger.watermark import INSTANT
from npi.model.plan.duration import as_timedelta
from npi.model.program.criteria import Criterion, Sample, Verdict
from npi.model.program.faults import Fault
from npi.model.program.inputs import EvaluationInput

if TYPE_CHECKING:
    from npi.gating.rules.base import MeasuredRule


def judge_criterion(inputs: EvaluationInput, criterion: Criterion) -> Verdict:
    verdict = criterion.rule.verdict(inputs, criterion)
    verdict = with_typed_in(inputs, criterion, with_carried_builds(inputs, criterion, verdict))
    if not (verdict.satisfied or verdict.faults or verdict.bugs):  # a kind with no tests, such as `attested`
        fault = Fault(how="failed" if verdict.needs_rework else "silent")
        return verdict.model_copy(update={"faults": (fault,)})
    if verdict.state == "met" and (change := _next_build(inputs, criterion)):
        return verdict.model_copy(update={"lapses": min(change, verdict.lapses or change)})
    return verdict


def current_coverage(inputs: EvaluationInput, criterion: Criterion, rule: "MeasuredRule") -> NodeCoverage:
    fresh_since = inputs.moment - as_timedelta(rule.max_age) if rule.max_age else None
    return NodeCoverage(EvidenceScope.current(inputs, criterion, rule), fresh_since)


def former_coverage(coverage: NodeCoverage, *, any_build: bool) -> NodeCoverage:
    """The same without the limit of age. A window ends with the newest result, and not now."""
    scope = replace(coverage.scope, since=None, any_build=any_build)
    if window := scope.rule.window_length:
        times = filter(None, (scope.view(subject).last_time() for subject in scope.rule.subjects))
        scope = replace(scope, since=max(times, default=scope.inputs.moment) - window)
    return NodeCoverage(scope)


def off_roster(scope: EvidenceScope) -> dict[str, Rating]:
    records = (record for subject in scope.rule.subjects for record in scope.off_roster(subject).latest())
    ratings = on_hosts(((record.series.node, by_status(record)) for record in records), scope.roster)
    return {node: ratings[node] for node in sorted(ratings) if scope.units.ever.unlisted(node)}


def verdict_of(coverage: NodeCoverage) -> Verdict:
    unlisted, met = off_roster(coverage.scope), coverage.state == "met"
    scope = coverage.scope
    attempts = scope.rule.failed_attempts(scope) if met and not scope.inputs.brief else 0
    incomplete = not met and (coverage.silent or coverage.state == "missing")
    former = former_coverage(coverage, any_build=False) if incomplete and scope.rule.lookback else None
    verdict = Verdict(
        state=coverage.state,
        summary=summary_of(coverage, attempts),
        failing=tuple(sorted(coverage.failing)),
        silent=coverage.silent,
        unexplained=coverage.unexplained,
        faults=faults_of(coverage, former),
        roster_size=len(coverage.roster),
        tolerated=coverage.tolerated,
        off_roster=tuple(unlisted),
        off_build=tuple(coverage.off_build),
        value=coverage.whole.value if coverage.whole else None,
        sample=coverage.finding.sample or _node_sample(coverage),
        first_pass=coverage.finding.first_pass(),
        newest=coverage.newest,
        lapses=coverage.lapses if met else None,
        late_failure=late_failure(scope) if attempts else None,
    )
    verdict = _stale(coverage, former or coverage, verdict) if coverage.state == "missing" else verdict
    unmet = unmet_filters(scope) if verdict.state in ("missing", "stale") else ""
    clauses = (
        verdict.summary,
        unmet and f"another result does not count, as it is not {unmet}",
        _unknown_builds_clause(coverage) if met else "",
        *(_caveat_clauses(coverage) if met else ()),
        off_roster_clause(unlisted) if unlisted else "",
    )
    return verdict.model_copy(update={"summary": "; ".join(filter(None, clauses)), "uncounted": unmet})


def _unknown_builds_clause(coverage: NodeCoverage) -> str:
    """A slip in a build's name can keep a failure out of the count, or let an old pass into it."""
    scope = coverage.scope
    records = (each for subject in scope.rule.subjects for each in scope.of_unknown_builds(subject).latest())
    counted = [rating.time for rating in (*coverage.ratings.values(), coverage.whole) if rating]
    since = min(counted, default=scope.inputs.moment)
    builds = sorted({str(record.series.build) for record in records if record.time >= since})
    return (
        f"recent results name a build that the program does not list ({truncated_list(builds, 3)})"
        if builds
        else ""
    )


def _caveat_clauses(coverage: NodeCoverage) -> Iterator[str]:
    """A pass may say less than it seems to. That is mentioned until a plain result replaces it."""
    scope, found = coverage.scope, defaultdict[str, set[str]](set)
    for subject in scope.rule.subjects:
        for caveat, series in list(scope.inputs.evidence.series(subject).groups("caveat", _caveat).items()):
            if caveat:
                view = scope.view(subject)
                newest = {
                    each.series.node: each.time for each in sorted(view.latest(), key=attrgetter("time"))
                }
                for record in view.only(series.values()).having(SOUND).latest():
                    if scope.rule.window_length or record.time == newest[record.series.node]:
                        found[caveat].add(record.series.node or "")
    for caveat, nodes in sorted(found.items()):
        named = truncated_list(sorted(filter(None, nodes)), 3)
        yield f"it {CAVEATS[caveat]}" + (f" on {named}" if named else "")


def _caveat(series: Series) -> str | None:
    return next((name for name in CAVEATS if series.labels.get(name) == "true"), None)


def _stale(coverage: NodeCoverage, same_build: NodeCoverage, missing: Verdict) -> Verdict:
    """Stale, if there would be enough evidence but for its age or its build."""
    scope, former = coverage.scope, same_build
    if former.state == "missing" and _has_other_builds(scope):
        former = former_coverage(coverage, any_build=True)
    if former.state == "missing" or not former.newest:
        return missing
    cause = "too old" if former is same_build else "from another build"
    if coverage.ratings:
        summary = f"{missing.summary}; the rest of the evidence is {cause}"
        if former.state == "failed":
            summary += f" ({summary_of(former)})"
    else:
        last = format_date(former.newest.astimezone(scope.inputs.program.zone))
        summary = f"{cause.capitalize()} ({last}): {summary_of(former)}"
    changes = {
        "summary": summary,
        "newest": former.newest,
        "unresolved_failure": same_build.state == "failed",
    }
    return missing.model_copy(update={"state": "stale", **changes})


def _has_other_builds(scope: EvidenceScope) -> bool:
    anywhen = replace(scope, any_build=True, since=None)
    same = replace(scope, since=None)
    return any(anywhen.view(subject).parts != same.view(subject).parts for subject in scope.rule.subjects)


def _node_sample(coverage: NodeCoverage) -> Sample | None:
    reported = len(coverage.roster) - len(coverage.silent)
    return share_sample(len(coverage.failing), reported, "node") if reported else None


def _next_build(inputs: EvaluationInput, criterion: Criterion) -> datetime | None:
    """The last moment before a dated build outdates the present one's evidence."""
    builds, components = inputs.builds, criterion.depends_on
    coming = (time for time, _ in builds.changes if time > inputs.moment)
    outdating = (
        time for time in coming if not builds.belongs(None, inputs.moment, builds.at(time, components))
    )
    return next((time - INSTANT for time in outdating), None)
