"""The nodes were up for enough of the time."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np

from npi.gating.rules.base import ObservationRule
from npi.gating.rules.support.findings import Finding, Rating, by_node, hours, percent
from npi.gating.rules.support.grades import by_status, outcome_of
from npi.gating.rules.support.observed_time import MAX_SILENCE, by_snapshots, fleet_gaps
from npi.gating.rules.support.per_test import LatestResults, with_gaps
from npi.gating.selection.roster import NO_NODE
from npi.gating.selection.scope import BROKEN, EvidenceScope
from npi.gating.selection.view import ResultView
from npi.model.base import Id
from npi.model.evidence.columns import STATUSES, TICKS_PER_SECOND, Columns
from npi.model.evidence.results import Subject, Tally
from npi.model.evidence.series_index import Array
from npi.model.formatting import pluralize, truncated_list
from npi.model.program.criteria import Sample
from npi.model.program.faults import SHARE
from npi.model.program.quantities import Share

_UP, _UNKNOWN, _DOWN = range(3)
_RANK_OF = {"pass": _UP, "warn": _DOWN, "fail": _DOWN}
_RANKS = np.array([_RANK_OF.get(status or "", _UNKNOWN) for status in STATUSES], np.int8)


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
    is_rate = True

    @property
    def subjects(self) -> tuple[Subject, ...]:
        return (Subject("check", self.check),)

    def examine(self, scope: EvidenceScope) -> Finding:
        view = scope.check(self.check)
        if not (tallies := _tallies(view, scope)):
            return Finding()
        # Only the nodes that were ever anything but up need reading in full.
        troubled = {node for node, own in tallies.items() if any(each.status != "pass" for each in own)}
        peers = _peers_seen_more_often(tallies)
        read = {*troubled, *peers, *peers.values()}
        snapshots = view.only(each.series for node in read for each in tallies[node]).columns()
        shares = dict.fromkeys(tallies, _Shares()) | _shares(snapshots, read, peers, scope)
        troubled |= {node for node in peers if shares[node].unknown}
        gaps = fleet_gaps(view) if self.min_span else []
        ratings = {
            node: by_snapshots(own, gaps).rating(self.min_span, shares[node].up)
            for node, own in tallies.items()
        }
        newest = max(rating.time for rating in ratings.values())
        ratings = {node: _unless_dropped_out(rating, newest) for node, rating in ratings.items()}
        lowest = sorted(troubled - {NO_NODE}, key=lambda node: (shares[node].up, node))
        return Finding(
            with_gaps(ratings, LatestResults(scope, self.subjects[0], by_status)),
            self._fleet(shares, newest),
            sample=Sample(size=sum(each.results for own in tallies.values() for each in own), of="snapshot"),
            unit=SHARE,
            causes=[(node, "") for node in lowest],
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
        return Rating("unknown" if up + unknown >= bar else "fail", time, note, up, how="below")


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


def _peers_seen_more_often(tallies: Mapping[str, list[Tally]]) -> dict[str, str]:
    """By node that may have missed a snapshot: the most reported node with the same first snapshot."""
    together = defaultdict(list)
    for node, own in tallies.items():
        if node != NO_NODE:
            together[min(each.first for each in own)].append((sum(each.results for each in own), node))
    peers: dict[str, str] = {}
    for counts in together.values():
        most, peer = max(counts)
        peers |= {node: peer for count, node in counts if count < most}
    return peers


def _with_missed(times: Array, states: Array, peer_times: Array) -> tuple[Array, Array]:
    """A node is unknown at its peer's snapshots once its own is overdue. The peer may have two sources."""
    intervals = np.diff(np.unique(times))
    usual = max(np.quantile(intervals, 0.5, method="lower"), 1) if len(intervals) > 1 else 1
    missed = peer_times[peer_times - times[times.searchsorted(peer_times, "right") - 1] >= usual]
    places = times.searchsorted(missed)
    return np.insert(times, places, missed), np.insert(states, places, _UNKNOWN)


def _shares(
    snapshots: Columns, nodes: Iterable[str], peers: Mapping[str, str], scope: EvidenceScope
) -> dict[str, _Shares]:
    """Each state holds until the next snapshot, and the last for as long as the others did on average."""
    by_node, shares = scope.rows_by_node(snapshots), {}
    ranks = _RANKS.take(snapshots.status)
    for node in nodes:
        times, states = snapshots.time[by_node[node]], ranks[by_node[node]]
        if node in peers:
            times, states = _with_missed(times, states, snapshots.time[by_node[peers[node]]])
        lengths = times[1:] - times[:-1]
        if not lengths.all():  # of the results at one time, the worst counts
            states = np.maximum.reduceat(states, np.flatnonzero(np.append(1, lengths)))
            lengths = lengths[lengths > 0]
        held = (np.bincount(states[:-1], lengths, 3) / TICKS_PER_SECOND).tolist()
        total = int(times[-1] - times[0]) / TICKS_PER_SECOND
        last = total / len(lengths) if len(lengths) else 1
        held[states[-1]] += last
        shares[node] = _Shares(held[_UP] / (total + last), held[_UNKNOWN] / (total + last))
    return shares


def _unless_dropped_out(rating: Rating, newest: datetime) -> Rating:
    if (silence := newest - rating.time) <= MAX_SILENCE:
        return rating
    return rating._replace(
        outcome="unknown", note=f"not seen in the fleet's last {hours(silence.total_seconds())}"
    )
