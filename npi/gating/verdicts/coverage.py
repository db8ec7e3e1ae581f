"""A rule's finding, counted against the roster."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from propcache.api import cached_property

from npi.gating.rules.support.findings import Finding, Rating, by_node
from npi.gating.selection.by_unit import provenance_of
from npi.gating.selection.roster import NO_NODE
from npi.gating.selection.scope import EvidenceScope
from npi.model.evidence.results import Record
from npi.model.evidence.vocabulary import SERIAL
from npi.model.formatting import pluralize
from npi.model.plan.duration import as_timedelta


@dataclass(frozen=True)
class NodeCoverage:
    """Which nodes pass, fail or are silent, and the state that follows."""

    scope: EvidenceScope
    fresh_since: datetime | None = None
    """A pass whose newest result is older than this does not count."""

    @cached_property
    def finding(self) -> Finding:
        return self.scope.rule.examine(self.scope)

    @cached_property
    def roster(self) -> tuple[str, ...]:
        """Without a stated roster, each node that ever reported on this build is expected to go on."""
        scope = self.scope
        if not scope.per_node:
            return ()
        if names := scope.units.current.names:
            return tuple(names)
        ever = replace(scope, since=None)
        records = (record for subject in scope.rule.subjects for record in ever.view(subject).latest())
        return tuple(sorted({host for record in records for host in scope.roster.hosts(record.series.node)}))

    @cached_property
    def ratings(self) -> dict[str, Rating]:
        """The rating of each node that counts and has a result."""
        found = self.finding.nodes
        if self.off_build:
            found = {
                **found,
                **{node: each for node, each in self.off_build.items() if not _fails(found, node)},
            }
        nodes = self.roster if self.scope.per_node else sorted(filter(None, found))
        return {node: self._aged(found[node]) for node in nodes if node in found}

    @cached_property
    def off_build(self) -> dict[str, Rating]:
        """The roster nodes whose newest result names another build, or another serial."""
        scope, found = self.scope, self.finding.nodes
        if scope.any_build or not scope.per_node:
            return {}
        newest: dict[str, Record] = {}
        for subject in scope.rule.subjects:
            for record, did_then in sorted(scope.off_build(subject), key=lambda pair: pair[0].series.id):
                for node in scope.roster.hosts(record.series.node):
                    # One from before a change of build is only stale, unless an older one counts again.
                    matters = found[node].time <= record.time if node in found else did_then
                    if matters and record.time >= newest.get(node, record).time:
                        newest[node] = record
        if not newest:
            return {}
        counted = (record for subject in scope.rule.subjects for record in scope.view(subject).latest())
        later = by_node(counted, scope.roster)
        return {
            node: Rating("unknown", last.time, _reported(last, scope))
            for node in self.roster
            if (last := newest.get(node)) and all(each.time <= last.time for each in later.get(node, ()))
        }

    @cached_property
    def whole(self) -> Rating | None:
        """The rating of the evidence as a whole, in a rule that has one."""
        return self._aged(self.finding.whole) if self.finding.whole else None

    @cached_property
    def nodeless(self) -> Rating | None:
        """The rating of results that name no node.

        An event always counts. A failed check counts until every node on the roster has reported since.
        """
        rating = self.finding.nodes.get(NO_NODE) if self.scope.per_node else None
        if rating is None or not self.roster or self.scope.rule.counts_events:
            return self._aged(rating) if rating else None
        cleared = not self.silent and all(each.time > rating.time for each in self.ratings.values())
        return None if cleared else rating

    @cached_property
    def failing(self) -> tuple[str, ...]:
        """The worst first."""
        failing = [node for node, rating in self.ratings.items() if rating.outcome == "fail"]
        return tuple(sorted(failing, key=lambda node: self.ratings[node].badness, reverse=True))

    @cached_property
    def silent(self) -> tuple[str, ...]:
        ratings = self.ratings
        return tuple(
            node for node in self.roster if node not in ratings or ratings[node].outcome == "unknown"
        )

    @cached_property
    def tolerated(self) -> int:
        """How many nodes may be failing or silent. The small term keeps 29% of 100 from giving 28."""
        return int(self.scope.criterion.tolerance * len(self.roster) + 1e-9)

    @cached_property
    def shortfall(self) -> str:
        """Why the nodes that have results are too few, whatever the roster."""
        have = sum(rating.outcome != "unknown" for rating in self.ratings.values())
        have, wanted = min(have, self.finding.widest or have), self.scope.rule.min_nodes
        if wanted and have < wanted:
            return f"it covers only {have:,} of the {pluralize(wanted, 'node')} needed"
        return ""

    @cached_property
    def state(self) -> Literal["met", "failed", "missing"]:
        if len(self.failing) > self.tolerated or any(rating.outcome == "fail" for rating in self.deciding()):
            return "failed"
        return "missing" if self.unexplained or len(self.failing + self.silent) > self.tolerated else "met"

    @cached_property
    def unexplained(self) -> bool:
        """Whether excusing every failing and silent node would still leave something wrong."""
        deciding = list(self.deciding())
        if self.shortfall or not (self.roster or deciding):
            return True
        if self.finding.by_nodes and self.failing:
            return any(rating.outcome == "unknown" for rating in self.ratings.values())
        return any(rating.outcome != "pass" for rating in deciding)

    @property
    def newest(self) -> datetime | None:
        ratings = (*self.ratings.values(), *self.deciding())
        return max((rating.time for rating in ratings), default=None)

    @property
    def lapses(self) -> datetime | None:
        """When one node too many, or the whole, will have grown too old."""
        if not self.scope.rule.lookback:
            return None
        passes = (
            [rating for rating in self.ratings.values() if rating.outcome == "pass"] if self.roster else []
        )
        spare = self.tolerated - len(self.failing + self.silent)
        ends = sorted(map(self._end, passes))[spare : spare + 1]
        return min([*ends, *map(self._end, self.deciding())], default=None)

    def deciding(self) -> Iterator[Rating]:
        """The ratings that belong to no node. A pass that names no node counts only if there is no roster."""
        if self.whole:
            yield self.whole
        if self.nodeless and (self.nodeless.outcome == "fail" or not self.roster):
            yield self.nodeless

    def _aged(self, rating: Rating) -> Rating:
        if rating.outcome == "pass" and self.fresh_since and rating.time < self.fresh_since:
            return rating._replace(outcome="unknown", note=rating.note or "too old")
        return rating

    def _end(self, rating: Rating) -> datetime:
        """When that pass grows too old."""
        window, age = self._spans
        return min((rating.needs or rating.time) + window, rating.time + age)

    @cached_property
    def _spans(self) -> tuple[timedelta, timedelta]:
        """How far back results count, and how old a pass's newest may be."""
        rule = self.scope.rule
        window = rule.lookback or timedelta()
        return window, as_timedelta(rule.max_age) if rule.max_age else window


def _fails(ratings: Mapping[str, Rating], node: str) -> bool:
    return node in ratings and ratings[node].outcome == "fail"


def _reported(record: Record, scope: EvidenceScope) -> str:
    series = record.series
    if provenance_of(scope.inputs.evidence.series(series.subject))(series.id).unknown_serial:
        return f"reports the serial {series.labels[SERIAL]}, which is not in the units table"
    return f"reports {series.build}"
