"""A criterion's verdict at any moment, with all that the ledger says about its evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from typing import TypeVar

from propcache.api import cached_property

from npi.gating.revisions.definitions import definitions_of
from npi.gating.selection.placement import Placement
from npi.gating.verdicts.criterion import judge_criterion
from npi.gating.verdicts.waivers import (
    Waiver,
    blocks,
    faults_in_scope,
    live_waivers,
    uncovered,
    unwaived,
    waive,
    waivers_at,
)
from npi.model.bugs.history import NO_BUGS, BugHistory
from npi.model.evidence.hostlist import expand_hosts
from npi.model.evidence.queries import Evidence
from npi.model.fleet import NO_UNITS, Fleet, UnitsTable
from npi.model.ledger.events import (
    Attested,
    CarriedForward,
    CriterionEvent,
    Entry,
    Revised,
    Revoked,
    answers,
    events_of,
)
from npi.model.program.builds import BuildHistory, UnitVersions
from npi.model.program.criteria import Attestation, Criterion, Verdict, too_many
from npi.model.program.inputs import EvaluationInput
from npi.model.program.program import Program

_OnCriterion = TypeVar("_OnCriterion", bound=CriterionEvent)

VerdictsByTime = dict[tuple[str, datetime], Verdict]
"""Verdicts before waivers, by criterion and moment. Judging reads evidence, so each is kept."""


def unrevoked_on_criteria(entries: Sequence[Entry]) -> list[Entry]:
    revoked = answers(entries, Revoked)
    return [entry for entry, _ in events_of(entries, CriterionEvent) if entry.number not in revoked]


@dataclass(frozen=True)
class Evaluator:
    """Judges the criteria of one program from its evidence and ledger, and applies waivers."""

    program: Program
    entries: Sequence[Entry]
    evidence: Evidence
    moment: datetime
    verdicts_by_time: VerdictsByTime = field(default_factory=dict)
    units: UnitsTable = NO_UNITS
    bugs: BugHistory = NO_BUGS

    @property
    def fleet(self) -> Fleet:
        return self.units.at(self.moment)

    def roster(self, criterion: Criterion) -> Sequence[str]:
        return Placement.of(self.fleet).roster(criterion.nodes or self.program.nodes).current.names

    @cached_property
    def builds(self) -> BuildHistory:
        loaded = [(entry.time, event.build) for entry, event in events_of(self.entries, Revised)]
        return BuildHistory.of(self.program, loaded)

    @cached_property
    def definitions(self) -> dict[str, str]:
        return definitions_of(self.program)

    @cached_property
    def waivers(self) -> tuple[Waiver, ...]:
        return self._waivers_at(self.moment)

    def verdict(self, criterion: Criterion, moment: datetime | None = None) -> Verdict:
        moment = moment or self.moment
        verdict = self._judged(criterion, moment)
        return verdict if verdict.satisfied else waive(self.program, verdict, self._live(criterion, moment))

    def fails(self, criterion: Criterion, moment: datetime) -> bool:
        """A silent node beside a waived failure blocks the gate, but is no new failure."""
        verdict = self._judged(criterion, moment, brief=True)
        if not verdict.needs_rework:
            return False
        failures = [fault for fault in verdict.faults if fault.how != "silent"]
        live = self._live(criterion, moment)
        if not live or too_many(unwaived(verdict.bugs, live), verdict.bugs_allowed):
            return True
        return blocks(uncovered(failures, live), verdict.tolerated)

    def _judged(self, criterion: Criterion, moment: datetime, brief: bool = False) -> Verdict:
        """Before waivers."""
        key, known = (criterion.id, moment), self.verdicts_by_time
        brief_key = f"{criterion.id}: brief", moment
        if verdict := known.get(key) or (known.get(brief_key) if brief else None):
            return verdict
        verdict = judge_criterion(replace(self.inputs(criterion), moment=moment, brief=brief), criterion)
        known[brief_key if brief and verdict.satisfied else key] = verdict
        return verdict

    def inputs(self, criterion: Criterion) -> EvaluationInput:
        """All that this criterion's verdict rests on."""
        carried = tuple(
            (event.earlier, event.build) for _, event in self._in_force(CarriedForward, criterion)
        )
        attestations = tuple(
            Attestation(
                criterion=criterion.id,
                by=entry.actor.name,
                time=entry.time,
                link=event.link,
                note=event.reason,
                holds=event.holds,
            )
            for entry, event in self._in_force(Attested, criterion)
        )
        return EvaluationInput(
            self.program,
            self.evidence,
            replace(self.builds, carried=carried),
            self.moment,
            attestations,
            units=self.units,
            bugs=self.bugs,
        )

    def _in_force(self, kind: type[_OnCriterion], criterion: Criterion) -> list[tuple[Entry, _OnCriterion]]:
        return [
            (entry, event)
            for entry, event in events_of(self._by_criterion.get(criterion.id, ()), kind)
            if event.definition == self.definitions[criterion.id]
        ]

    @cached_property
    def _by_criterion(self) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for entry, event in events_of(unrevoked_on_criteria(self.entries), CriterionEvent):
            found.setdefault(event.criterion, []).append(entry)
        return found

    def _live(self, criterion: Criterion, moment: datetime) -> list[Waiver]:
        return live_waivers(self.waivers if moment == self.moment else self._waivers_at(moment), criterion.id)

    def _waivers_at(self, moment: datetime) -> tuple[Waiver, ...]:
        waivers = waivers_at(self.program, self.definitions, self.builds, self.entries, moment)
        return tuple(self._on_its_units(self._bound(waiver), moment) for waiver in waivers)

    def _on_its_units(self, waiver: Waiver, moment: datetime) -> Waiver:
        """A waiver moves with a unit. It does not pass to its replacement, or outlast a change of version."""
        if waiver.terms.bugs:
            return waiver
        if waiver.state not in ("requested", "live") or not (fleet := self.units.at(moment)):
            return waiver
        placement, asked = Placement.of(fleet), self.entries[waiver.number - 1].time
        components = self.program.criterion(waiver.terms.criterion).depends_on

        @cache
        def unchanged(versions: UnitVersions) -> bool:
            builds = self.builds.of_unit(versions, components)
            return builds.at(asked, components) == builds.at(moment, components)

        def names_now(nodes: Sequence[str]) -> Iterator[str]:
            for node in nodes:
                unit = placement.stay_of(waiver.terms.serials.get(node, ""), node, asked)
                if unchanged(unit.versions):
                    yield node if placement.nodes.hosts(node) == (unit.name,) else unit.name

        moved = ((fault, tuple(names_now(fault.nodes))) for fault in waiver.faults)
        faults = [fault.model_copy(update={"nodes": now}) for fault, now in moved if now or not fault.nodes]
        return replace(waiver, faults=tuple(faults), state=waiver.state if faults else "outdated")

    def _bound(self, waiver: Waiver) -> Waiver:
        """A waiver that recorded no faults gets those of the evidence that had come when it was asked for."""
        terms = waiver.terms
        if terms.faults is not None or waiver.state not in ("requested", "live"):
            return waiver
        asked, criterion = self.entries[waiver.number - 1].time, self.program.criterion(terms.criterion)
        key = f"{criterion.id}: waiver {waiver.number}", asked
        if key not in self.verdicts_by_time:
            inputs = replace(self.inputs(criterion), evidence=self.evidence.arrived_by(asked), moment=asked)
            self.verdicts_by_time[key] = judge_criterion(inputs, criterion)
        faults = faults_in_scope(self.verdicts_by_time[key], expand_hosts(terms.nodes), terms.unexplained)
        return replace(waiver, faults=faults)
