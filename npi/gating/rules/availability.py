"""The nodes were up for enough of the time."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import pairwise
from math import fsum
from statistics import fmean
from typing import Literal, NamedTuple

from npi.gating.rules.base import ObservationRule
from npi.gating.rules.support.findings import (
    NO_NODE,
    Finding,
    Outcome,
    Rating,
    by_node,
    hours,
    percent,
    worst,
)
from npi.gating.rules.support.grades import by_status, outcome_of
from npi.gating.rules.support.latest import by_time
from npi.gating.rules.support.observed_time import MAX_SILENCE, by_snapshots, fleet_gaps
from npi.gating.selection.scope import BROKEN, EvidenceScope
from npi.gating.selection.view import ResultView
from npi.model.base import Id
from npi.model.evidence.results import Record, Subject, Tally
from npi.model.formatting import pluralize, truncated_list
from npi.model.program.criteria import Sample
from npi.model.program.quantities import Share


class _Shares(NamedTuple):
    """Of a node's time. For the rest it was down."""

    up: float = 1
    unknown: float = 0


class Availability(ObservationRule):
    """The nodes were up for enough of the time in which they were watched."""

    kind: Literal["availability"]
    check: Id = "slurm node"
    at_least: Share

    harmful_statuses = BROKEN

    @property
    def subjects(self) -> tuple[Subject, ...]:
        return (Subject("check", self.check),)

    def examine(self, scope: EvidenceScope) -> Finding:
        view = scope.check(self.check)
        if not (tallies := _tallies(view, scope)):
            return Finding()
        # Only the nodes that were ever anything but up need reading in full.
        troubled = {node for node, own in tallies.items() if any(each.status != "pass" for each in own)}
        records = view.only(each.series for node in troubled for each in tallies[node]).records()
        snapshots = by_node(records, scope.roster)
        shares = {node: _shares(snapshots[node]) if node in troubled else _Shares() for node in tallies}
        gaps = fleet_gaps(view) if self.min_span else []
        ratings = {
            node: by_snapshots(own, gaps).rating(self.min_span, shares[node].up)
            for node, own in tallies.items()
        }
        newest = max(rating.time for rating in ratings.values())
        lowest = sorted(troubled - {NO_NODE}, key=lambda node: (shares[node].up, node))
        return Finding(
            {node: _unless_dropped_out(rating, newest) for node, rating in ratings.items()},
            self._fleet(shares, newest),
            sample=Sample(size=sum(each.results for own in tallies.values() for each in own), of="snapshot"),
            remarks=[f"least available: {truncated_list(lowest, 3)}"] if lowest else (),
        )

    def _fleet(self, shares: Mapping[str, _Shares], time: datetime) -> Rating:
        up, unknown = (
            fmean(each.up for each in shares.values()),
            fmean(each.unknown for each in shares.values()),
        )
        note = f"{pluralize(len(shares), 'node')} up {percent(up, self.at_least)} of the time"
        note += f" (the bar is {percent(self.at_least)})"
        if unknown:
            note += f", and unknown for {percent(unknown)}"
        bar = self.at_least - 1e-12  # averaging must not push it under
        if up >= bar:
            return Rating("pass", time, note, up)
        return Rating("unknown" if up + unknown >= bar else "fail", time, note, up)


def _tallies(view: ResultView, scope: EvidenceScope) -> dict[str, list[Tally]]:
    """Of the nodes that were ever known to be up or down."""
    tallies = {
        node: own
        for node, own in by_node(view.tallies(), scope.roster).items()
        if not scope.roster.unlisted(node) and any(outcome_of(t.status, t.series) != "unknown" for t in own)
    }
    if len(tallies) > 1 and all(each.status == "pass" for each in tallies.get(NO_NODE, ())):
        tallies.pop(NO_NODE, None)  # it would raise the mean as one more node that was always up
    return tallies


def _shares(records: Sequence[Record]) -> _Shares:
    """Each state holds until the next snapshot, and the last for as long as the others did on average."""
    states = [worst([by_status(record) for record in run]) for run in reversed(by_time(records))]
    lengths = [(later.time - state.time).total_seconds() for state, later in pairwise(states)]
    lengths.append(fmean(lengths) if lengths else 1)

    def share(outcome: Outcome) -> float:
        held = (length for state, length in zip(states, lengths, strict=True) if state.outcome == outcome)
        return fsum(held) / fsum(lengths)

    return _Shares(share("pass"), share("unknown"))


def _unless_dropped_out(rating: Rating, newest: datetime) -> Rating:
    if (silence := newest - rating.time) <= MAX_SILENCE:
        return rating
    return rating._replace(
        outcome="unknown", note=f"not seen in the fleet's last {hours(silence.total_seconds())}"
    )
