"""The slow GPU or node that reports healthy, found against its fleet."""

from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from npi.gating.rules.support.findings import Finding, NodeOutcome, amount, by_node, percent, worst
from npi.gating.rules.support.grades import Bar, common_unit
from npi.gating.rules.support.latest import by_time, lanes, node_marks, recent
from npi.gating.rules.support.statistics import figures
from npi.gating.selection.scope import EvidenceScope
from npi.gating.selection.view import ResultView
from npi.model.evidence.results import Record, Series
from npi.model.formatting import pluralize
from npi.model.program.rules import Outliers


class _Peer(NamedTuple):
    """One device, or a node whose results name none."""

    node: str
    series: Series
    values: list[float]


def judge(rule: Outliers, scope: EvidenceScope) -> Finding:
    view = scope.metric(rule.metric)
    if not (records := recent(view)):
        return Finding()
    newest = max(record.time for record in records)
    unit, doubt = common_unit(rule.unit, (record.series for record in records))
    if doubt:
        return Finding(whole=NodeOutcome("unknown", newest, doubt))
    marks = node_marks(records, scope.roster, Bar(unit).grade)
    found = _means(view, scope, unit) if rule.window else _latest(records, scope, unit)
    peers = [peer for peer in found if peer.node and not scope.roster.strangers(peer.node)]
    if len(peers) < rule.min_peers:
        note = (
            f"Only {pluralize(len(peers), 'GPU or node', 'GPUs or nodes')} to "
            f"compare, of {rule.min_peers} needed"
        )
        return Finding(marks, NodeOutcome("unknown", newest, note))
    middle = median(median(peer.values) for peer in peers)
    bar = _around(rule, middle, unit)
    for node, series, values in peers:
        mark = worst([bar.mark(value, marks[node].time, series) for value in values])
        marks[node] = worst((mark, marks[node]))
    side = {"lower": "below", "higher": "above", "either": "from"}[rule.worse]
    fleet = f"the fleet's median of {amount(middle, unit)}"
    return Finding(
        marks,
        passing=f"within {percent(rule.within)} of {fleet}",
        failing=f"over {percent(rule.within)} {side} {fleet}",
        worst=bar.worst,
    )


def present_bar(rule: Outliers, scope: EvidenceScope) -> Bar | None:
    """Roughly what `judge` holds each value against: around the median of the latest values."""
    records = scope.metric(rule.metric).latest()
    unit = common_unit(rule.unit, (record.series for record in records))[0]
    values = [value for record in records if (value := Bar(unit).grade(record).value) is not None]
    return _around(rule, median(values), unit) if values else None


def _around(rule: Outliers, middle: float, unit: str | None) -> Bar:
    low, high = middle - abs(middle) * rule.within, middle + abs(middle) * rule.within
    return Bar(unit, None if rule.worse == "higher" else low, None if rule.worse == "lower" else high)


def _latest(records: list[Record], scope: EvidenceScope, unit: str | None) -> Iterator[_Peer]:
    grade = Bar(unit).grade
    for node, own in by_node(records, scope.roster).items():
        for lane in lanes(own):
            # Behind an error stands the last run that measured something: a slow GPU stays slow.
            measured = (
                [value for r in run if (value := grade(r).value) is not None] for run in by_time(lane)
            )
            if values := next(filter(None, measured), None):
                yield _Peer(node, lane[0].series, values)


def _means(view: ResultView, scope: EvidenceScope, unit: str | None) -> Iterator[_Peer]:
    def devices(series: Series) -> list[tuple[str, str | None]]:
        return [(host, series.device) for host in scope.roster.hosts(series.node)]

    named = {key: series for series in view.series.values() for key in devices(series)}
    for (node, device), found in figures(view, "mean", unit, devices).items():
        yield _Peer(node, named[node, device], [found.value])
