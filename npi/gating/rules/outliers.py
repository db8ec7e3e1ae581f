"""The slow GPU or node that reports healthy, found against its fleet."""

from collections.abc import Iterable, Iterator
from heapq import nlargest
from statistics import median
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from npi.gating.rules.base import WindowRule
from npi.gating.rules.support.findings import Finding, Rating, amount, by_node, percent, worst
from npi.gating.rules.support.grades import Bar, chart_unit, common_unit
from npi.gating.rules.support.latest import by_device, by_time, node_ratings, recent
from npi.gating.rules.support.statistics import tallied_figures
from npi.gating.selection.scope import EvidenceScope
from npi.gating.selection.view import ResultView
from npi.model.base import Id
from npi.model.evidence.results import Record, Series, Subject
from npi.model.formatting import pluralize
from npi.model.program.quantities import Share


class _Peer(NamedTuple):
    """One device, or a node whose results name none."""

    node: str
    series: Series
    values: list[float]


class Outliers(WindowRule):
    """No GPU or node is much worse than the fleet's median: in its latest run, or over a window."""

    kind: Literal["outliers"]
    metric: Id
    within: Annotated[Share, Field(gt=0)] = 0.05
    worse: Literal["lower", "higher", "either"] = "lower"
    unit: Id | None = None
    min_peers: Annotated[int, Field(ge=3)] = 3

    @property
    def subjects(self) -> tuple[Subject, ...]:
        return (Subject("metric", self.metric),)

    def chart_bar(self, scope: EvidenceScope, view: ResultView) -> Bar:
        return Bar(chart_unit(self.unit, view.series.values()))

    def harmful_records(self, scope: EvidenceScope, view: ResultView) -> Iterable[Record]:
        if not (bar := self._present_bar(EvidenceScope.current(scope.inputs, scope.criterion, self))):
            return view.records()
        # Good results move the fleet's median, which may leave an earlier one behind.
        return [*bar.failures(view.records()), *nlargest(1, view.latest(), key=lambda each: each.time)]

    def examine(self, scope: EvidenceScope) -> Finding:
        view = scope.metric(self.metric)
        if not (records := recent(view)):
            return Finding()
        newest = max(record.time for record in records)
        unit, doubt = common_unit(self.unit, (record.series for record in records))
        if doubt:
            return Finding(whole=Rating("unknown", newest, doubt))
        ratings = node_ratings(records, scope.roster, Bar(unit).grade)
        found = _means(view, scope, unit) if self.window else _latest(records, scope, unit)
        peers = [peer for peer in found if peer.node and not scope.roster.unlisted(peer.node)]
        if len(peers) < self.min_peers:
            note = (
                f"Only {pluralize(len(peers), 'GPU or node', 'GPUs or nodes')} to "
                f"compare, of {self.min_peers} needed"
            )
            return Finding(ratings, Rating("unknown", newest, note))
        middle = median(median(peer.values) for peer in peers)
        bar = self._around(middle, unit)
        for node, series, values in peers:
            rating = worst([bar.rating(value, ratings[node].time, series) for value in values])
            ratings[node] = worst((rating, ratings[node]))
        side = {"lower": "below", "higher": "above", "either": "from"}[self.worse]
        fleet = f"the fleet's median of {amount(middle, unit)}"
        return Finding(
            ratings,
            passing=f"within {percent(self.within)} of {fleet}",
            failing=f"over {percent(self.within)} {side} {fleet}",
            worst=bar.worst,
        )

    def _present_bar(self, scope: EvidenceScope) -> Bar | None:
        """Roughly what `examine` holds each value against: around the median of the latest values."""
        records = scope.metric(self.metric).latest()
        unit = common_unit(self.unit, (record.series for record in records))[0]
        values = [value for record in records if (value := Bar(unit).grade(record).value) is not None]
        return self._around(median(values), unit) if values else None

    def _around(self, middle: float, unit: str | None) -> Bar:
        low, high = middle - abs(middle) * self.within, middle + abs(middle) * self.within
        return Bar(unit, None if self.worse == "higher" else low, None if self.worse == "lower" else high)


def _latest(records: list[Record], scope: EvidenceScope, unit: str | None) -> Iterator[_Peer]:
    grade = Bar(unit).grade
    for node, own in by_node(records, scope.roster).items():
        for group in by_device(own):
            # After an error, use the last run that measured something: a slow GPU stays slow.
            measured = (
                [value for r in run if (value := grade(r).value) is not None] for run in by_time(group)
            )
            if values := next(filter(None, measured), None):
                yield _Peer(node, group[0].series, values)


def _means(view: ResultView, scope: EvidenceScope, unit: str | None) -> Iterator[_Peer]:
    def devices(series: Series) -> list[tuple[str, str | None]]:
        return [(host, series.device) for host in scope.roster.hosts(series.node)]

    named = {key: series for series in view.series.values() for key in devices(series)}
    for (node, device), found in tallied_figures(view, "mean", unit, devices).items():
        yield _Peer(node, named[node, device], [found.value])
