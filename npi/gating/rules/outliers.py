"""The slow GPU or node that reports healthy, found against its fleet."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import nlargest
from statistics import median
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from npi.gating.rules.base import WindowRule
from npi.gating.rules.support.findings import Finding, Rating, amount, by_node, percent, worst
from npi.gating.rules.support.grades import Bar, chart_unit, common_unit
from npi.gating.rules.support.latest import by_device, by_run
from npi.gating.rules.support.per_test import LatestResults, of_test
from npi.gating.rules.support.statistics import tallied_figures
from npi.gating.selection.identities import Identities, Labels
from npi.gating.selection.scope import EvidenceScope
from npi.gating.selection.view import ResultView
from npi.model.base import Id
from npi.model.evidence.results import Record, Series, Subject
from npi.model.formatting import pluralize
from npi.model.program.quantities import Share


class _Peer(NamedTuple):
    """One test of one node."""

    node: str
    series: Series
    labels: Labels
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
        latest = LatestResults(scope, self.subjects[0], Bar(None).grade)
        if not (records := latest.records):
            return Finding()
        newest = max(record.time for record in records)
        unit, doubt = common_unit(self.unit, (record.series for record in records))
        if doubt:
            return Finding(whole=Rating("unknown", newest, doubt))
        latest.grade = latest.aged_grade = Bar(unit).grade
        found = _means(latest.tests, unit) if self.window else _latest(records, latest.tests, unit)
        peers = [peer for peer in found if peer.node and not scope.roster.unlisted(peer.node)]
        if len(peers) < self.min_peers:
            note = (
                f"Only {pluralize(len(peers), 'GPU or node', 'GPUs or nodes')} to "
                f"compare, of {self.min_peers} needed"
            )
            return Finding(latest.by_node(), Rating("unknown", newest, note))
        middle = median(median(peer.values) for peer in peers)
        bar = self._around(middle, unit)
        bars = {labels: self._around(own, unit) for labels, own in self._medians(peers).items()}
        latest.aged_grade = lambda record: bars.get(latest.tests.labels(record.series), bar).grade(record)
        latest.grade = latest.grade if self.window else latest.aged_grade
        ratings = latest.by_node()
        for node, series, labels, (mean, *_) in peers if self.window else ():
            rating = bars.get(labels, bar).rating(mean, ratings[node].time, series)
            ratings[node] = worst((of_test(rating, latest.tests.name(series), labels), ratings[node]))
        side = {"lower": "below", "higher": "above", "either": "from"}[self.worse]
        fleet = f"the fleet's median of {amount(middle, unit)}"
        return Finding(
            ratings,
            passing=f"within {percent(self.within)} of {fleet}",
            failing=f"over {percent(self.within)} {side} {fleet}",
            worst=bar.worst,
            unit=unit,
        )

    def _medians(self, peers: list[_Peer]) -> dict[Labels, float]:
        """Tests that one node runs side by side, such as two collectives, are compared each with its like."""
        if len({(peer.node, peer.labels) for peer in peers}) == len({peer.node for peer in peers}):
            return {}
        alike = defaultdict(list)
        for peer in peers:
            alike[peer.labels].append(peer)
        return {
            labels: median(median(peer.values) for peer in own)
            for labels, own in alike.items()
            if len({peer.node for peer in own}) >= self.min_peers
        }

    def _present_bar(self, scope: EvidenceScope) -> Bar | None:
        """Roughly what `examine` holds each value against: around the median of the latest values."""
        records = scope.metric(self.metric).latest()
        unit = common_unit(self.unit, (record.series for record in records))[0]
        values = [value for record in records if (value := Bar(unit).grade(record).value) is not None]
        return self._around(median(values), unit) if values else None

    def _around(self, middle: float, unit: str | None) -> Bar:
        low, high = middle - abs(middle) * self.within, middle + abs(middle) * self.within
        return Bar(unit, None if self.worse == "higher" else low, None if self.worse == "lower" else high)


def _latest(records: list[Record], tests: Identities, unit: str | None) -> Iterator[_Peer]:
    grade, alike = Bar(unit).grade, defaultdict(list)
    for record in records:
        alike[tests.labels(record.series)].append(record)
    for labels, labelled in alike.items():
        for node, own in by_node(labelled, tests.scope.roster).items():
            for group in by_device(own, tests.device):
                # After an error, use the last run that measured something.
                runs = (
                    [value for r in run if (value := grade(r).value) is not None] for run in by_run(group)
                )
                if values := next(filter(None, runs), None):
                    yield _Peer(node, group[0].series, labels, values)


def _means(tests: Identities, unit: str | None) -> Iterator[_Peer]:
    def keys(series: Series) -> list[tuple[str, str]]:
        return [(host, tests.name(series)) for host in tests.scope.roster.hosts(series.node)]

    view = tests.scope.view(tests.subject)
    named = {key: series for series in view.series.values() for key in keys(series)}
    for key, found in tallied_figures(view, "mean", unit, keys).items():
        yield _Peer(key[0], named[key], tests.labels(named[key]), [found.value])
