"""A statistic of a metric is within the bar."""

from dataclasses import replace
from statistics import median

from npi.gating.rules.support.findings import NO_NODE, Finding, NodeOutcome, amount, by_node, on_hosts, worst
from npi.gating.rules.support.grades import SOUND, Bar, common_unit
from npi.gating.rules.support.latest import latest_runs, node_marks, recent, streak
from npi.gating.rules.support.statistics import Figure, figures
from npi.gating.selection.scope import EvidenceScope
from npi.gating.selection.view import ResultView
from npi.model.evidence.results import Subject
from npi.model.evidence.unit_conversion import factor
from npi.model.formatting import format_number, pluralize, truncated_list
from npi.model.program.criteria import Sample
from npi.model.program.rules import Reference, Threshold


def judge(rule: Threshold, scope: EvidenceScope) -> Finding:
    view = scope.metric(rule.metric)
    bar, about = bar_of(rule, scope, view)
    if bar is None:
        newest = max((record.time for record in view.latest()), default=None)
        return Finding(whole=NodeOutcome("unknown", newest, about) if newest else None)
    if scope.per_node:
        finding = _each_node(rule, scope, view, bar)
    elif rule.statistic == "latest":
        finding = _latest_run(rule, scope, view, bar)
    else:
        finding = _all_runs(rule, scope, view, bar)
    remarks = (about, _misfits(view, bar) if rule.statistic != "latest" else "")
    return replace(finding, remarks=list(filter(None, remarks)))


def _misfits(view: ResultView, bar: Bar) -> str:
    misfits = (each for each in view.series.values() if factor(each.unit, bar.unit) is None)
    if not (tallies := view.only(misfits).tallies()):
        return ""
    number, units = sum(each.results for each in tallies), sorted({str(each.series.unit) for each in tallies})
    return f"{pluralize(number, 'value')} in {truncated_list(units)} left out, as the rule is in {bar.unit}"


def bar_of(rule: Threshold, scope: EvidenceScope, view: ResultView) -> tuple[Bar | None, str]:
    """The bar and where it comes from, or else why there is none."""
    must_look = not rule.unit and any(each.unit for each in view.series.values())
    unit, doubt = common_unit(rule.unit, (record.series for record in (view.latest() if must_look else ())))
    if doubt:
        return None, doubt
    if not (reference := rule.relative_to):
        return Bar(unit, rule.at_least, rule.at_most), ""
    base = reference.value or _measured(rule, reference, scope, unit)
    if base is None or base <= 0:
        return None, f"No usable result of {rule.metric} on {reference.name} (build {reference.build})"
    low, high = (None if end is None else end * base for end in (rule.at_least, rule.at_most))
    times = " to ".join(format_number(end) for end in (rule.at_least, rule.at_most) if end is not None)
    return Bar(unit, low, high), f"the bar is {times} times {reference.name}'s {amount(base, unit)}"


def _measured(rule: Threshold, reference: Reference, scope: EvidenceScope, unit: str | None) -> float | None:
    view = scope.reference(Subject("metric", rule.metric), reference.build or "")
    if rule.statistic != "latest":
        found = figures(view, rule.statistic, unit, lambda _: [None]).get(None)
        return found.value if found else None
    runs = latest_runs(view.having(SOUND))
    scaled = ((record.value, factor(record.series.unit, unit)) for record in (runs[0] if runs else ()))
    values = [value * scale for value, scale in scaled if value is not None and scale is not None]
    return median(values) if values else None


def _each_node(rule: Threshold, scope: EvidenceScope, view: ResultView, bar: Bar) -> Finding:
    if rule.statistic == "latest":
        marks = node_marks(recent(view, rule.min_runs), scope.roster, bar.grade, rule.min_runs)
    else:
        marks = node_marks(recent(view), scope.roster, Bar(bar.unit).grade)
        found = figures(view, rule.statistic, bar.unit, lambda s: scope.roster.hosts(s.node) or [NO_NODE])
        sound = by_node(view.having(SOUND).latest(rule.min_runs), scope.roster)
        for node in found.keys() & marks.keys():
            runs = len({record.time for record in sound[node]})
            marks[node] = _with_latest(_figure_mark(rule, bar, found[node], runs), marks[node])
    of = "" if rule.statistic == "latest" else f"with a {rule.statistic} "
    broken = any(mark.outcome == "fail" and mark.value is None for mark in marks.values())
    finding = Finding(marks, passing=f"{of}{bar.passing}", failing=f"{of}{bar.failing}", worst=bar.worst)
    return replace(finding, failing=f"failing or {finding.failing}", worst="worst") if broken else finding


def _latest_run(rule: Threshold, scope: EvidenceScope, view: ResultView, bar: Bar) -> Finding:
    if not (runs := latest_runs(view, rule.min_runs)):
        return Finding()
    whole = streak(runs, bar.grade, rule.min_runs)
    nodes = on_hosts(((record.series.node, bar.grade(record)) for record in runs[0]), scope.roster)
    name = (
        rule.metric if len(runs[0]) == 1 else f"The {bar.worst} of {len(runs[0]):,} values of {rule.metric}"
    )
    return Finding(
        nodes,
        _worded(whole, name, rule, bar),
        by_nodes=NO_NODE not in nodes and rule.min_runs == 1,
        sample=Sample(size=min(len(runs), rule.min_runs), of="run"),
    )


def _all_runs(rule: Threshold, scope: EvidenceScope, view: ResultView, bar: Bar) -> Finding:
    if not (runs := latest_runs(view)):
        return Finding()
    whole = streak(runs, Bar(bar.unit).grade)
    sound = view.having(SOUND).latest(rule.min_runs)
    if found := figures(view, rule.statistic, bar.unit, lambda _: [None]).get(None):
        done = len({record.job or (record.time, record.series.node) for record in sound})
        whole = _with_latest(_figure_mark(rule, bar, found, done), whole)
    name = f"The {rule.statistic} of {pluralize(found.size if found else 0, 'value')} of {rule.metric}"
    return Finding(
        on_hosts(((record.series.node, NodeOutcome("pass", record.time)) for record in sound), scope.roster),
        _worded(whole, name, rule, bar),
        sample=Sample(size=found.size if found else 0, of="value"),
    )


def _figure_mark(rule: Threshold, bar: Bar, found: Figure, runs: int) -> NodeOutcome:
    mark = bar.mark(found.value, found.newest)
    if mark.outcome == "pass" and runs < rule.min_runs:
        return mark._replace(outcome="unknown", note=f"only {runs} of {rule.min_runs} runs")
    return mark


def _with_latest(mark: NodeOutcome, latest: NodeOutcome) -> NodeOutcome:
    """However good the statistic, a latest run that went wrong keeps it from passing."""
    return mark if latest.outcome == "pass" else worst((mark, latest))


def _worded(mark: NodeOutcome, name: str, rule: Threshold, bar: Bar) -> NodeOutcome:
    if mark.value is None:
        fault = "failed" if mark.outcome == "fail" else "gave no usable value"
        cause = "" if mark.note == "failed" else f" ({mark.note})"
        return mark._replace(note=f"The latest run of {rule.metric} {fault}{cause}")
    if mark.outcome == "fail":
        return mark._replace(note=f"{name} is {mark.note}, {bar.failing}")
    note = f"{name} is {amount(mark.value, bar.unit)} (the bar is {bar.passing})"
    return mark._replace(note=f"{note}, but {mark.note}" if mark.note else note)
