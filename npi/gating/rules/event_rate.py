"""Few enough events, on nodes that were watched for them."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from npi.gating.rules.base import ObservationRule
from npi.gating.rules.support.confidence import rate_sample
from npi.gating.rules.support.counters import rises
from npi.gating.rules.support.findings import Finding, Rating, by_node
from npi.gating.rules.support.grades import SOUND, by_status, on_device, outcome_of
from npi.gating.rules.support.latest import DECISIVE
from npi.gating.rules.support.observed_time import (
    UNOBSERVED,
    Observation,
    by_snapshots,
    first_to_last,
    fleet_gaps,
    kernel_logs,
    node_days,
)
from npi.gating.rules.support.per_test import LatestResults, with_gaps
from npi.gating.selection.identities import Identities
from npi.gating.selection.scope import LOG_SPAN, EvidenceScope
from npi.gating.selection.view import ResultView
from npi.model.base import Id
from npi.model.evidence.columns import time_of
from npi.model.evidence.results import Record, Series, Status, Subject, Tally
from npi.model.evidence.vocabulary import XID
from npi.model.formatting import format_number, pluralize, truncated_list


class _Events(NamedTuple):
    series: Series
    number: float
    last: datetime


_Seen = tuple[list[_Events], dict[str, Observation]]
"""The events, and how each node was watched for them."""


class EventRate(ObservationRule):
    """Few enough events: the results of a `metric`, the failures of a `check` or the rises of a `counter`."""

    kind: Literal["event_rate"]
    metric: Id | None = None
    check: Id | None = None
    counter: Id | None = None
    accept_warn: bool = False
    at_most: Annotated[float, Field(ge=0)] = 0
    per: Literal["node", "fleet", "1000_node_days"] = "node"

    @model_validator(mode="after")
    def _names_its_events(self) -> Self:
        if sum(name is not None for name in (self.metric, self.check, self.counter)) != 1:
            raise ValueError("An event rate counts one thing. Give one of metric, check and counter.")
        return self

    counts_events = True
    is_rate = True

    @property
    def harmful_statuses(self) -> tuple[Status, ...] | None:  # type: ignore[override]
        return ("warn", "fail") if self.check else None

    @property
    def subjects(self) -> tuple[Subject, ...]:
        if self.metric:
            return Subject("metric", self.metric), LOG_SPAN
        return (Subject("check", self.check) if self.check else Subject("metric", self.counter or ""),)

    def examine(self, scope: EvidenceScope) -> Finding:
        name = self.metric or self.check or self.counter or ""
        events, watched = self._seen(name, scope)
        per_node = by_node(events, scope.roster)
        ratings = {node: observation.rating(self.min_span, 0) for node, observation in watched.items()}
        total, days = _total(events), node_days(watched, scope.roster)
        sample = rate_sample(round(total), days)
        tests = Identities(scope, self.subjects[0])
        if self.per != "node":
            times = [*(each.last for each in events), *(rating.time for rating in ratings.values())]
            whole = self._fleet(name, total, days, max(times)) if times else None
            hit = sorted(filter(None, per_node), key=lambda node: (-_total(per_node[node]), node))
            return Finding(
                self._with_gaps(ratings, tests),
                whole,
                causes=[(node, tests.name(each.series)) for node, own in per_node.items() for each in own],
                sample=sample,
                remarks=[f"events on {truncated_list(hit)}"] if hit else (),
            )
        for node, own in per_node.items():
            ratings[node] = self._node(own, ratings.get(node), tests)
        limit = f"{format_number(self.at_most)} {name} events"
        return Finding(
            self._with_gaps(ratings, tests),
            passing=f"with at most {limit}" if self.at_most else f"with no {name} event",
            failing=f"with over {limit}" if self.at_most else f"with {name} events",
            worst="most",
            sample=sample,
        )

    def _with_gaps(self, ratings: dict[str, Rating], tests: Identities) -> dict[str, Rating]:
        """A device that has stopped reporting is not watched. A log names only the devices at fault."""
        grade = partial(by_status, accept_warn=self.accept_warn) if self.check else _reading
        if self.metric:
            view = tests.ever()
            reporting = view.only(each for each in view.series.values() if each.device).having(SOUND)
            if not any(each.lowest == 0 for each in reporting.tallies(values=True)):
                return ratings
        return with_gaps(ratings, LatestResults(tests.scope, tests.subject, grade))

    def _node(self, events: Sequence[_Events], watched: Rating | None, tests: Identities) -> Rating:
        number, last = _total(events), max(each.last for each in events)
        if number <= self.at_most:
            return watched._replace(value=number) if watched else Rating("unknown", last, UNOBSERVED)
        note = pluralize(number, "event")
        if codes := sorted({code for each in events if (code := each.series.labels.get("code"))}):
            note += f" of code {truncated_list(codes)}"
        devices = {each.series.device for each in events}
        note = on_device(events[0].series, note) if len(devices) == 1 else f"{note} on {len(devices)} devices"
        by_test = defaultdict[str, float](float)
        for each in events:
            by_test[tests.name(each.series)] += each.number
        parts = (
            Rating("fail", last, note, own, own, how="above", test=test) for test, own in by_test.items()
        )
        return Rating("fail", last, note, number, badness=number, parts=tuple(parts))

    def _fleet(self, name: str, total: float, days: float, time: datetime) -> Rating:
        note, value = pluralize(total, f"{name} event"), total
        if self.per == "1000_node_days":
            if days <= 0:
                return Rating("unknown", time, f"{note}, but no node was watched for any length of time")
            value = 1000 * total / days
            note += (
                f" in {format_number(round(days, 1))} node-days is {format_number(round(value, 3))} per 1,000"
            )
        note += f" (the bar is at most {format_number(self.at_most)})"
        return Rating("fail" if value > self.at_most else "pass", time, note, value, how="above")

    def _seen(self, name: str, scope: EvidenceScope) -> _Seen:
        if self.check:
            return self._failures(scope.check(name), scope)
        if self.counter:
            return _rises(scope.metric(name), scope)
        return _results(name, scope)

    def _failures(self, view: ResultView, scope: EvidenceScope) -> _Seen:
        every = view.tallies()
        graded = [(each, outcome_of(each.status, each.series, self.accept_warn)) for each in every]
        events = [
            _Events(each.series, each.results, each.last) for each, outcome in graded if outcome == "fail"
        ]
        checks = [each for each, outcome in graded if outcome != "unknown"]
        return events, _with_errors(_snapshots(view, checks, scope), every, scope)


def _reading(record: Record) -> Rating:
    return Rating("pass", record.time) if record.status in SOUND else by_status(record)


def _total(events: Sequence[_Events]) -> float:
    return sum(each.number for each in events)


def _results(name: str, scope: EvidenceScope) -> _Seen:
    """Each result is one event, whatever its value. A value of 0 says that there was none."""
    view = scope.metric(name)
    every = view.tallies(values=True)
    with_zeros = [each for each in every if each.status in SOUND and each.lowest == 0]
    events = [
        _Events(each.series, each.results, each.last)
        for each in every
        if each.status in DECISIVE and not (each.status in SOUND and each.lowest == 0)
    ]
    mixed = view.only(each.series for each in with_zeros if each.highest).having(SOUND).columns()
    mixed = mixed[np.nan_to_num(mixed.value) != 0]
    for series, rows in mixed.rows_by_series().items():
        events.append(_Events(view.series[series], len(rows), time_of(mixed.time[rows[-1]])))
    watched = _snapshots(view, with_zeros, scope) if with_zeros else {}
    return events, _with_errors(watched, every, scope) | kernel_logs(
        scope, of_gpus=name.casefold().startswith((XID, "sxid"))
    )


def _rises(view: ResultView, scope: EvidenceScope) -> _Seen:
    """A counter also counts between readings, however far apart. One reading alone shows nothing."""
    every = view.tallies(values=True)
    readings = [each for each in every if each.status in SOUND and each.total is not None]
    events = [_Events(newest.series, rise, newest.last) for newest, rise in rises(view, readings)]
    repeated = by_node((each for each in readings if each.first < each.last), scope.roster)
    return events, _with_errors({node: first_to_last(own) for node, own in repeated.items()}, every, scope)


def _snapshots(view: ResultView, checks: Sequence[Tally], scope: EvidenceScope) -> dict[str, Observation]:
    gaps = fleet_gaps(view)
    return {node: by_snapshots(own, gaps) for node, own in by_node(checks, scope.roster).items()}


def _with_errors(
    watched: dict[str, Observation], every: Sequence[Tally], scope: EvidenceScope
) -> dict[str, Observation]:
    undecided = by_node((each for each in every if each.status not in DECISIVE), scope.roster)
    return watched | {
        node: watched[node]._replace(broken=max(each.last for each in own))
        for node, own in undecided.items()
        if node in watched
    }
