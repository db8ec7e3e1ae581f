"""A statistic of a metric is within the bar."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from statistics import median
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from npi.gating.rules.base import Per, WindowRule
from npi.gating.rules.support.findings import Finding, Rating, amount, by_node, on_hosts, worst
from npi.gating.rules.support.grades import FAILED, SOUND, Bar, chart_unit, common_unit
from npi.gating.rules.support.latest import latest_runs
from npi.gating.rules.support.per_test import LatestResults, widest_run
from npi.gating.rules.support.statistics import Figure, figure, node_figures, tallied_figures
from npi.gating.selection.identities import Identities
from npi.gating.selection.roster import NO_NODE
from npi.gating.selection.scope import EvidenceScope
from npi.gating.selection.view import ResultView
from npi.model.base import Frozen, Id
from npi.model.evidence.results import Record, Series, Subject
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

    def cleared_failures(self, scope: EvidenceScope) -> Iterable[ResultView]:
        view = scope.metric(self.metric)
        bar = self._bar(scope, view)[0] if self.statistic == "latest" else None
        return bar.failing_views(view) if bar else [view.having(FAILED)]

    @property
    def latest_decides(self) -> bool:
        return self.statistic == "latest" and not self.any_result_can_harm

    def failures(self, scope: EvidenceScope, view: ResultView, records: Iterable[Record]) -> Iterable[Record]:
        bar = self._bar(scope, view)[0]
        return (each for each in records if bar and bar.grade(each).outcome == "fail")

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
        return replace(finding, unit=bar.unit, remarks=list(filter(None, remarks)))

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
            ratings = LatestResults(scope, self.subjects[0], bar.grade, self.min_runs).by_node()
        else:
            latest = self._sound_runs(scope, bar)
            ratings = latest.by_node()
            found = node_figures(scope, view, self.statistic, bar.unit)
            sound = by_node(view.having(SOUND).latest(self.min_runs), scope.roster)
            for node in found.keys() & ratings.keys():
                runs = len({record.time for record in sound[node]})
                ratings[node] = _with_latest(self._figure_rating(bar, found[node], runs), ratings[node])
            ratings |= self._extremes(latest.tests, view, bar, ratings)
        of = "" if self.statistic == "latest" else f"with a {self.statistic} "
        broken = any(rating.outcome == "fail" and rating.value is None for rating in ratings.values())
        finding = Finding(
            ratings, passing=f"{of}{bar.passing}", failing=f"{of}{bar.failing}", worst=bar.worst
        )
        return replace(finding, failing=f"failing or {finding.failing}", worst="worst") if broken else finding

    def _latest_run(self, scope: EvidenceScope, view: ResultView, bar: Bar) -> Finding:
        if not (runs := latest_runs(view, self.min_runs)):
            return Finding()
        whole, nodes = LatestResults(scope, self.subjects[0], bar.grade).of_runs(runs, self.min_runs)
        name = (
            self.metric
            if len(runs[0]) == 1 or whole.time < runs[0][0].time
            else f"The {bar.worst} of {len(runs[0]):,} values of {self.metric}"
        )
        return Finding(
            nodes,
            _worded(whole, name, self.metric, bar),
            by_nodes=NO_NODE not in nodes and self.min_runs == 1,
            sample=Sample(size=min(len(runs), self.min_runs), of="run"),
            widest=widest_run(runs[0]),
        )

    def _all_runs(self, scope: EvidenceScope, view: ResultView, bar: Bar) -> Finding:
        if not (runs := latest_runs(view)):
            return Finding()
        whole = self._sound_runs(scope, bar).of_runs(runs)[0]
        sound = view.having(SOUND).latest(self.min_runs)
        if found := figure(view, self.statistic, bar.unit):
            done = len({record.job or (record.time, record.series.node) for record in sound})
            whole = _with_latest(self._figure_rating(bar, found, done), whole)
        name = f"The {self.statistic} of {pluralize(found.size if found else 0, 'value')} of {self.metric}"
        return Finding(
            on_hosts(((record.series.node, Rating("pass", record.time)) for record in sound), scope.roster),
            _worded(whole, name, self.metric, bar),
            sample=Sample(size=found.size if found else 0, of="value"),
            widest=widest_run(sound),
        )

    def _sound_runs(self, scope: EvidenceScope, bar: Bar) -> LatestResults:
        """Under a statistic, a test's latest run need only have gone well, until it leaves the window."""
        sound = Bar(bar.unit).grade
        aged = sound if self.statistic == "sum" else bar.grade
        return LatestResults(scope, self.subjects[0], sound, aged_grade=aged)

    def _extremes(
        self, tests: Identities, view: ResultView, bar: Bar, ratings: dict[str, Rating]
    ) -> dict[str, Rating]:
        """The failing nodes again, each with the tests whose own lowest or highest value is the cause."""
        failing = {node for node, rating in ratings.items() if rating.outcome == "fail"}
        if tests.is_plain or not failing or self.statistic not in ("min", "max"):
            return {}

        def keys(series: Series) -> list[tuple[str, str]]:
            hosts = tests.scope.roster.hosts(series.node) or (NO_NODE,)
            return [(host, tests.name(series)) for host in hosts if host in failing]

        found = defaultdict(list)
        theirs = view.only(filter(keys, view.series.values()))
        for (node, test), each in tallied_figures(theirs, self.statistic, bar.unit, keys).items():
            if (rating := bar.rating(each.value, each.newest)).outcome == "fail":
                found[node].append(
                    rating._replace(test=test, note=", ".join(filter(None, (test, rating.note))))
                )
        named = {}
        for node, own in found.items():
            parts = ratings[node].parts or (ratings[node],)
            if (pooled := next((p for p in parts if p.value is not None and not p.test), None)) and any(
                each.value == pooled.value for each in own
            ):
                named[node] = worst([*own, *(part for part in parts if part is not pooled)])
        return named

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
