"""A statistic of a metric is within the bar."""

from collections.abc import Iterable
from dataclasses import replace
from statistics import median
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from npi.gating.rules.base import Per, WindowRule
from npi.gating.rules.support.findings import Finding, Rating, amount, by_node, on_hosts, worst
from npi.gating.rules.support.grades import SOUND, Bar, chart_unit, common_unit
from npi.gating.rules.support.latest import latest_runs, node_ratings, recent, streak
from npi.gating.rules.support.statistics import Figure, figure, node_figures
from npi.gating.selection.roster import NO_NODE
from npi.gating.selection.scope import EvidenceScope
from npi.gating.selection.view import ResultView
from npi.model.base import Frozen, Id
from npi.model.evidence.results import Record, Subject
from npi.model.evidence.unit_conversion import factor
from npi.model.formatting import format_number, pluralize, truncated_list
from npi.model.program.criteria import Criterion, Sample
from npi.model.program.quantities import Count, Statistic


class Reference(Frozen):
    """Another platform's figure: stated, or measured by the results that name its `build`."""

    name: Id = "the reference"
    value: Annotated[float, Field(gt=0)] | None = None
    build: Id | None = None

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if (self.value is None) == (self.build is None):
            raise ValueError("A reference is a stated figure or a measured one. Give either value or build.")
        return self


class Threshold(WindowRule):
    """A statistic of a metric is within the bar. With `relative_to`, the bar is a multiple of that figure."""

    kind: Literal["threshold"]
    metric: Id
    at_least: float | None = None
    at_most: float | None = None
    unit: Id | None = None
    statistic: Statistic = "latest"
    min_runs: Annotated[Count, Field(le=1_000_000)] = 1
    relative_to: Reference | None = None
    per: Per | None = None
    """By default `node` if the criterion states `nodes`, and else `run`."""

    @model_validator(mode="after")
    def _has_a_bar(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise ValueError("A threshold needs a bar. Add at_least or at_most.")
        if self.at_least is not None and self.at_most is not None and self.at_least > self.at_most:
            raise ValueError("at_least is above at_most, so nothing can pass. Swap them.")
        return self

    @property
    def subjects(self) -> tuple[Subject, ...]:
        return (Subject("metric", self.metric),)

    @property
    def reference_build(self) -> str | None:
        return self.relative_to.build if self.relative_to else None

    def counts_roster(self, criterion: Criterion) -> bool:
        return self.per == "node" if self.per else criterion.nodes is not None

    @property
    def any_result_can_harm(self) -> bool:
        return self.statistic == "sum" or bool(self.relative_to and not self.relative_to.value)

    def harmful_records(self, scope: EvidenceScope, view: ResultView) -> Iterable[Record]:
        """Values that meet a bar cannot make their mean or a percentile miss it."""
        bar = None if self.statistic == "sum" else self._bar(scope, view)[0]
        return bar.failures(view.records()) if bar else view.records()

    def chart_bar(self, scope: EvidenceScope, view: ResultView) -> Bar:
        bar = self._bar(scope, view)[0] or Bar(None)
        return replace(bar, unit=chart_unit(self.unit, view.series.values()))

    def examine(self, scope: EvidenceScope) -> Finding:
        view = scope.metric(self.metric)
        bar, about = self._bar(scope, view)
        if bar is None:
            newest = max((record.time for record in view.latest()), default=None)
            return Finding(whole=Rating("unknown", newest, about) if newest else None)
        if scope.per_node:
            finding = self._each_node(scope, view, bar)
        elif self.statistic == "latest":
            finding = self._latest_run(scope, view, bar)
        else:
            finding = self._all_runs(scope, view, bar)
        remarks = (about, _other_units_remark(view, bar) if self.statistic != "latest" else "")
        return replace(finding, remarks=list(filter(None, remarks)))

    def _bar(self, scope: EvidenceScope, view: ResultView) -> tuple[Bar | None, str]:
        """The bar and where it comes from, or else why there is none."""
        must_look = not self.unit and any(each.unit for each in view.series.values())
        unit, doubt = common_unit(
            self.unit, (record.series for record in (view.latest() if must_look else ()))
        )
        if doubt:
            return None, doubt
        if not (reference := self.relative_to):
            return Bar(unit, self.at_least, self.at_most), ""
        base = reference.value or self._measured(reference, scope, unit)
        if base is None or base <= 0:
            return None, f"No usable result of {self.metric} on {reference.name} (build {reference.build})"
        low, high = (None if end is None else end * base for end in (self.at_least, self.at_most))
        times = " to ".join(format_number(end) for end in (self.at_least, self.at_most) if end is not None)
        return Bar(unit, low, high), f"the bar is {times} times {reference.name}'s {amount(base, unit)}"

    def _measured(self, reference: Reference, scope: EvidenceScope, unit: str | None) -> float | None:
        view = scope.reference(Subject("metric", self.metric), reference.build or "")
        if self.statistic != "latest":
            found = figure(view, self.statistic, unit)
            return found.value if found else None
        runs = latest_runs(view.having(SOUND))
        scaled = ((record.value, factor(record.series.unit, unit)) for record in (runs[0] if runs else ()))
        values = [value * scale for value, scale in scaled if value is not None and scale is not None]
        return median(values) if values else None

    def _each_node(self, scope: EvidenceScope, view: ResultView, bar: Bar) -> Finding:
        if self.statistic == "latest":
            ratings = node_ratings(recent(view, self.min_runs), scope.roster, bar.grade, self.min_runs)
        else:
            ratings = node_ratings(recent(view), scope.roster, Bar(bar.unit).grade)
            found = node_figures(scope, view, self.statistic, bar.unit)
            sound = by_node(view.having(SOUND).latest(self.min_runs), scope.roster)
            for node in found.keys() & ratings.keys():
                runs = len({record.time for record in sound[node]})
                ratings[node] = _with_latest(self._figure_rating(bar, found[node], runs), ratings[node])
        of = "" if self.statistic == "latest" else f"with a {self.statistic} "
        broken = any(rating.outcome == "fail" and rating.value is None for rating in ratings.values())
        finding = Finding(
            ratings, passing=f"{of}{bar.passing}", failing=f"{of}{bar.failing}", worst=bar.worst
        )
        return replace(finding, failing=f"failing or {finding.failing}", worst="worst") if broken else finding

    def _latest_run(self, scope: EvidenceScope, view: ResultView, bar: Bar) -> Finding:
        if not (runs := latest_runs(view, self.min_runs)):
            return Finding()
        whole = streak(runs, bar.grade, self.min_runs)
        nodes = on_hosts(((record.series.node, bar.grade(record)) for record in runs[0]), scope.roster)
        name = (
            self.metric
            if len(runs[0]) == 1
            else f"The {bar.worst} of {len(runs[0]):,} values of {self.metric}"
        )
        return Finding(
            nodes,
            _worded(whole, name, self.metric, bar),
            by_nodes=NO_NODE not in nodes and self.min_runs == 1,
            sample=Sample(size=min(len(runs), self.min_runs), of="run"),
        )

    def _all_runs(self, scope: EvidenceScope, view: ResultView, bar: Bar) -> Finding:
        if not (runs := latest_runs(view)):
            return Finding()
        whole = streak(runs, Bar(bar.unit).grade)
        sound = view.having(SOUND).latest(self.min_runs)
        if found := figure(view, self.statistic, bar.unit):
            done = len({record.job or (record.time, record.series.node) for record in sound})
            whole = _with_latest(self._figure_rating(bar, found, done), whole)
        name = f"The {self.statistic} of {pluralize(found.size if found else 0, 'value')} of {self.metric}"
        return Finding(
            on_hosts(((record.series.node, Rating("pass", record.time)) for record in sound), scope.roster),
            _worded(whole, name, self.metric, bar),
            sample=Sample(size=found.size if found else 0, of="value"),
        )

    def _figure_rating(self, bar: Bar, found: Figure, runs: int) -> Rating:
        rating = bar.rating(found.value, found.newest)
        if rating.outcome == "pass" and runs < self.min_runs:
            return rating._replace(outcome="unknown", note=f"only {runs} of {self.min_runs} runs")
        return rating


def _other_units_remark(view: ResultView, bar: Bar) -> str:
    other_units = (each for each in view.series.values() if factor(each.unit, bar.unit) is None)
    if not (tallies := view.only(other_units).tallies()):
        return ""
    number, units = sum(each.results for each in tallies), sorted({str(each.series.unit) for each in tallies})
    return f"{pluralize(number, 'value')} in {truncated_list(units)} left out, as the rule is in {bar.unit}"


def _with_latest(rating: Rating, latest: Rating) -> Rating:
    """However good the statistic, a latest run that went wrong keeps it from passing."""
    return rating if latest.outcome == "pass" else worst((rating, latest))


def _worded(rating: Rating, name: str, metric: str, bar: Bar) -> Rating:
    if rating.value is None:
        fault = "failed" if rating.outcome == "fail" else "gave no usable value"
        cause = "" if rating.note == "failed" else f" ({rating.note})"
        return rating._replace(note=f"The latest run of {metric} {fault}{cause}")
    if rating.outcome == "fail":
        return rating._replace(note=f"{name} is {rating.note}, {bar.failing}")
    note = f"{name} is {amount(rating.value, bar.unit)} (the bar is {bar.passing})"
    return rating._replace(note=f"{note}, but {rating.note}" if rating.note else note)
