"""Few enough events, on nodes that were watched for them."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from npi.gating.rules.support.confidence import rate_sample
from npi.gating.rules.support.counters import rises
from npi.gating.rules.support.findings import Finding, NodeOutcome, by_node
from npi.gating.rules.support.grades import SOUND, on_device, outcome_of
from npi.gating.rules.support.latest import DECISIVE
from npi.gating.rules.support.observed_time import (
    UNWATCHED,
    Watch,
    by_snapshots,
    first_to_last,
    fleet_gaps,
    kernel_logs,
    node_days,
)
from npi.gating.selection.scope import EvidenceScope
from npi.gating.selection.view import ResultView
from npi.model.evidence.results import Series, Tally
from npi.model.formatting import format_number, pluralize, truncated_list
from npi.model.program.rules import EventRate


class _Events(NamedTuple):
    series: Series
    number: float
    last: datetime


_Seen = tuple[list[_Events], dict[str, Watch]]
"""The events, and how each node was watched for them."""


def judge(rule: EventRate, scope: EvidenceScope) -> Finding:
    name = rule.metric or rule.check or rule.counter or ""
    events, watched = _seen(rule, name, scope)
    per_node = by_node(events, scope.roster)
    marks = {node: watch.mark(rule.min_span, 0) for node, watch in watched.items()}
    total, days = _total(events), node_days(watched, scope.roster)
    sample = rate_sample(round(total), days)
    if rule.per != "node":
        times = [*(each.last for each in events), *(mark.time for mark in marks.values())]
        whole = _fleet(rule, name, total, days, max(times)) if times else None
        hit = sorted(filter(None, per_node), key=lambda node: (-_total(per_node[node]), node))
        return Finding(
            marks, whole, sample=sample, remarks=[f"events on {truncated_list(hit)}"] if hit else ()
        )
    for node, own in per_node.items():
        marks[node] = _node(rule, own, marks.get(node))
    limit = f"{format_number(rule.at_most)} {name} events"
    return Finding(
        marks,
        passing=f"with at most {limit}" if rule.at_most else f"with no {name} event",
        failing=f"with over {limit}" if rule.at_most else f"with {name} events",
        worst="most",
        sample=sample,
    )


def _total(events: Sequence[_Events]) -> float:
    return sum(each.number for each in events)


def _node(rule: EventRate, events: Sequence[_Events], watched: NodeOutcome | None) -> NodeOutcome:
    number, last = _total(events), max(each.last for each in events)
    if number <= rule.at_most:
        return watched._replace(value=number) if watched else NodeOutcome("unknown", last, UNWATCHED)
    note = pluralize(number, "event")
    if codes := sorted({code for each in events if (code := each.series.labels.get("code"))}):
        note += f" of code {truncated_list(codes)}"
    devices = {each.series.device for each in events}
    note = on_device(events[0].series, note) if len(devices) == 1 else f"{note} on {len(devices)} devices"
    return NodeOutcome("fail", last, note, number, badness=number)


def _fleet(rule: EventRate, name: str, total: float, days: float, time: datetime) -> NodeOutcome:
    note, value = pluralize(total, f"{name} event"), total
    if rule.per == "1000_node_days":
        if days <= 0:
            return NodeOutcome("unknown", time, f"{note}, but no node was watched for any length of time")
        value = 1000 * total / days
        note += f" in {format_number(round(days, 1))} node-days is {format_number(round(value, 3))} per 1,000"
    note += f" (the bar is at most {format_number(rule.at_most)})"
    return NodeOutcome("fail" if value > rule.at_most else "pass", time, note, value)


def _seen(rule: EventRate, name: str, scope: EvidenceScope) -> _Seen:
    if rule.check:
        return _failures(rule, scope.check(name), scope)
    if rule.counter:
        return _rises(scope.metric(name), scope)
    return _results(scope.metric(name), scope)


def _results(view: ResultView, scope: EvidenceScope) -> _Seen:
    """Each result is one event, whatever its value. A value of 0 says that there was none."""
    every = view.tallies(values=True)
    with_zeros = [each for each in every if each.status in SOUND and each.lowest == 0]
    events = [
        _Events(each.series, each.results, each.last)
        for each in every
        if each.status in DECISIVE and not (each.status in SOUND and each.lowest == 0)
    ]
    mixed = view.only(each.series for each in with_zeros if each.highest).having(SOUND)
    events += [_Events(record.series, 1, record.time) for record in mixed.records() if record.value]
    watched = _snapshots(view, with_zeros, scope) if with_zeros else {}
    return events, _with_errors(watched, every, scope) | kernel_logs(scope)


def _failures(rule: EventRate, view: ResultView, scope: EvidenceScope) -> _Seen:
    every = view.tallies()
    graded = [(each, outcome_of(each.status, each.series, rule.accept_warn)) for each in every]
    events = [_Events(each.series, each.results, each.last) for each, outcome in graded if outcome == "fail"]
    looks = [each for each, outcome in graded if outcome != "unknown"]
    return events, _with_errors(_snapshots(view, looks, scope), every, scope)


def _rises(view: ResultView, scope: EvidenceScope) -> _Seen:
    """A counter also counts between readings, however far apart. One reading alone shows nothing."""
    every = view.tallies(values=True)
    readings = [each for each in every if each.status in SOUND and each.total is not None]
    events = [_Events(newest.series, rise, newest.last) for newest, rise in rises(view, readings)]
    repeated = by_node((each for each in readings if each.first < each.last), scope.roster)
    return events, _with_errors({node: first_to_last(own) for node, own in repeated.items()}, every, scope)


def _snapshots(view: ResultView, looks: Sequence[Tally], scope: EvidenceScope) -> dict[str, Watch]:
    gaps = fleet_gaps(view)
    return {node: by_snapshots(own, gaps) for node, own in by_node(looks, scope.roster).items()}


def _with_errors(watched: dict[str, Watch], every: Sequence[Tally], scope: EvidenceScope) -> dict[str, Watch]:
    undecided = by_node((each for each in every if each.status not in DECISIVE), scope.roster)
    return watched | {
        node: watched[node]._replace(broken=max(each.last for each in own))
        for node, own in undecided.items()
        if node in watched
    }
