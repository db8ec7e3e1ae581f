"""Few enough events, on nodes that were watched for them."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from npi.gating.counting.scope import Scope
from npi.gating.rules.confidence import USUAL_CONFIDENCE, highest_count
from npi.gating.rules.findings import Finding, Mark, by_node, percent
from npi.gating.rules.grades import SOUND, on_device, outcome_of
from npi.gating.rules.latest import DECISIVE
from npi.gating.rules.watch import Watch, first_to_last, kernel_logs
from npi.model.criteria import Sample
from npi.model.evidence import Series, Tally
from npi.model.rules import EventRate
from npi.model.wording import count, figure, some

DAY = 86400


class _Events(NamedTuple):
    series: Series
    number: float
    last: datetime


_Seen = tuple[list[_Events], dict[str, Watch]]


def judge(rule: EventRate, scope: Scope) -> Finding:
    name = rule.metric or rule.check or rule.counter or ""
    events, watched = (_results if rule.metric else _failures if rule.check else _rises)(rule, name, scope)
    per_node = by_node(events, scope.roster)
    marks = {node: watch.mark(rule.min_span, 0) for node, watch in watched.items()}
    node_days = (
        sum(w.seconds for node, w in watched.items() if node and not scope.roster.strangers(node)) / DAY
    )
    total = sum(each.number for each in events)
    sample = rate_sample(round(total), node_days, USUAL_CONFIDENCE)
    if rule.per != "node":
        times = [*(each.last for each in events), *(mark.time for mark in marks.values())]
        whole = _fleet(rule, name, total, node_days, max(times)) if times else None
        hit = sorted(filter(None, per_node), key=lambda node: (-sum(e.number for e in per_node[node]), node))
        return Finding(marks, whole, sample=sample, remarks=[f"events on {some(hit)}"] if hit else ())
    for node, own in per_node.items():
        marks[node] = _node(rule, own, marks.get(node))
    limit = f"{figure(rule.at_most)} {name} events"
    return Finding(
        marks,
        passing=f"with at most {limit}" if rule.at_most else f"with no {name} event",
        failing=f"with over {limit}" if rule.at_most else f"with {name} events",
        worst="most",
        sample=sample,
    )


def rate_sample(events: int, node_days: float, confidence: float) -> Sample | None:
    if node_days <= 0:
        return None
    bound = figure(float(f"{1000 * highest_count(events, confidence) / node_days:.3g}"))
    rules_out = f"a rate above {bound} per 1,000 node-days ({percent(confidence)} confidence)"
    size, of = (node_days, "node-day") if node_days >= 2 else (24 * node_days, "node-hour")
    return Sample(size=int(size), of=of, rules_out=rules_out)


def _node(rule: EventRate, events: Sequence[_Events], watched: Mark | None) -> Mark:
    number, last = sum(each.number for each in events), max(each.last for each in events)
    if number <= rule.at_most:
        return (
            watched._replace(value=number) if watched else Mark("unknown", last, "no log of the time between")
        )
    devices = {each.series.device for each in events}
    codes = sorted({code for each in events if (code := each.series.labels.get("code"))})
    note = count(number, "event") + f" of code {some(codes)}" * bool(codes)
    note = on_device(events[0].series, note) if len(devices) == 1 else f"{note} on {len(devices)} devices"
    return Mark("fail", last, note, number, number)


def _fleet(rule: EventRate, name: str, total: float, node_days: float, time: datetime) -> Mark:
    note, value = count(total, f"{name} event"), total
    if rule.per == "1000_node_days":
        if node_days <= 0:
            return Mark("unknown", time, f"{note}, but no node was watched for any length of time")
        value = 1000 * total / node_days
        note += f" in {figure(round(node_days, 1))} node-days is {figure(round(value, 3))} per 1,000"
    note += f" (the bar is at most {figure(rule.at_most)})"
    return Mark("fail" if value > rule.at_most else "pass", time, note, value)


def _results(_: EventRate, name: str, scope: Scope) -> _Seen:
    """Each result is one event, whatever its value. A value of 0 says that there was none."""
    view, watched = scope.metric(name), kernel_logs(scope)
    every = view.tallies(values=True)
    tallies = [each for each in every if each.status in DECISIVE]
    zeros = [each for each in tallies if each.status in SOUND and each.lowest == each.highest == 0]
    mixed = [each for each in tallies if each.status in SOUND and each.lowest == 0 != each.highest]
    events = [_Events(t.series, t.results, t.last) for t in tallies if t.status not in SOUND or t.lowest != 0]
    nonzero = (
        record for record in view.only(t.series for t in mixed).having(SOUND).records() if record.value
    )
    events += [_Events(record.series, 1, record.time) for record in nonzero]
    return events, _watched(zeros + mixed, every, scope) | watched


def _failures(rule: EventRate, name: str, scope: Scope) -> _Seen:
    every = scope.check(name).tallies()
    graded = [(each, outcome_of(each.status, each.series, rule.accept_warn)) for each in every]
    events = [_Events(each.series, each.results, each.last) for each, outcome in graded if outcome == "fail"]
    return events, _watched([each for each, outcome in graded if outcome != "unknown"], every, scope)


def _rises(_: EventRate, name: str, scope: Scope) -> _Seen:
    """A counter that falls has started again from 0. One reading alone shows nothing."""
    view = scope.metric(name)
    every = view.tallies(values=True)
    tallies = [each for each in every if each.status in SOUND and each.total is not None]
    pieces = Counter(each.series.id for each in tallies)
    moved = [each.series for each in tallies if each.lowest != each.highest or pieces[each.series.id] > 1]
    events = [
        _Events(series, rise, last)
        for series, values, last in view.only(moved).having(SOUND).values()
        if (rise := sum(now - before if now >= before else now for before, now in pairwise(values)))
    ]
    return events, _watched([each for each in tallies if each.first < each.last], every, scope)


def _watched(looks: Sequence[Tally], every: Sequence[Tally], scope: Scope) -> dict[str, Watch]:
    """`looks` are those of all the tallies that show a node to have been watched."""
    undecided = by_node((each for each in every if each.status not in DECISIVE), scope.roster)
    broken = {node: max(each.last for each in own) for node, own in undecided.items()}
    return {
        node: first_to_last(own)._replace(broken=broken.get(node))
        for node, own in by_node(looks, scope.roster).items()
    }
