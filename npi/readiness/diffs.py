"""What differs between two moments of one program."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from propcache.api import cached_property

from npi.gating.revisions.changes import Listed, listed_changes
from npi.model.ledger.events import Entry
from npi.model.plan.tasks import Task
from npi.model.program.program import Phase
from npi.model.registers.risks import risk_changes
from npi.readiness.assessment import Assessment
from npi.readiness.journal.account import Account


@dataclass(frozen=True)
class DiffSide:
    assessment: Assessment
    entries: tuple[Entry, ...]
    moment: datetime
    """In the program's time zone."""
    review: int | None = None


@dataclass(frozen=True)
class StateChange:
    """A state is None where the thing was not in the program."""

    id: str
    title: str
    phase: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class Diff:
    before: DiffSide
    after: DiffSide
    phase: Phase
    account: Account | None
    """The gate's move by cause, unless it had no forecast at one of the two moments."""

    @property
    def gates(self) -> list[StateChange]:
        return changed_states(_gate_states(self.before.assessment), _gate_states(self.after.assessment))

    @property
    def criteria(self) -> list[StateChange]:
        return changed_states(
            _criterion_states(self.before.assessment), _criterion_states(self.after.assessment)
        )

    @property
    def signoffs(self) -> list[StateChange]:
        return changed_states(_signoff_states(self.before.assessment), _signoff_states(self.after.assessment))

    @property
    def changes(self) -> list[Listed]:
        """To the criteria, the signers, the roster or the evidence."""
        return listed_changes(self.after.assessment.program, self.after.entries, len(self.before.entries))

    @property
    def risk_changes(self) -> list[str]:
        return list(risk_changes(self.before.assessment.program.risks, self.after.assessment.program.risks))

    @cached_property
    def finished(self) -> list[Task]:
        done = {task.id for task in self.before.assessment.program.tasks if task.finished}
        return [task for task in self.after.assessment.program.tasks if task.finished and task.id not in done]

    @cached_property
    def added(self) -> list[Task]:
        return _only_in(self.after.assessment, self.before.assessment)

    @cached_property
    def removed(self) -> list[Task]:
        return _only_in(self.before.assessment, self.after.assessment)


def forecast_phases(assessment: Assessment) -> set[str]:
    """A gate that was declared closed has no forecast."""
    return {gate.phase.id for gate in assessment.evaluation.gates if not gate.declared}


def _only_in(one: Assessment, other: Assessment) -> list[Task]:
    known = {task.id for task in other.program.tasks if task.active}
    return [task for task in one.program.tasks if task.active and task.id not in known]


class _State(NamedTuple):
    id: str
    title: str
    phase: str
    state: str


class States(NamedTuple):
    """Of all that has a state, at one moment."""

    gates: dict[str, _State]
    signoffs: dict[str, _State]
    criteria: dict[str, _State]


def states_of(assessment: Assessment) -> States:
    return States(_gate_states(assessment), _signoff_states(assessment), _criterion_states(assessment))


def changed_states(before: Mapping[str, _State], after: Mapping[str, _State]) -> list[StateChange]:
    found = []
    for key, each in {**before, **after}.items():
        was, now = (side[key].state if key in side else None for side in (before, after))
        if was != now:
            found.append(StateChange(each.id, each.title, each.phase, was, now))
    return found


def _gate_states(assessment: Assessment) -> dict[str, _State]:
    return {
        gate.phase.id: _State(gate.phase.id, f"{gate.phase.name} gate", gate.phase.id, gate.state)
        for gate in assessment.evaluation.gates
    }


def _criterion_states(assessment: Assessment) -> dict[str, _State]:
    verdicts = assessment.evaluation.verdicts
    return {
        each.id: _State(each.id, each.title, each.phase, verdicts[each.id].state)
        for each in assessment.program.criteria
    }


def _signoff_states(assessment: Assessment) -> dict[str, _State]:
    states = {}
    for gate in assessment.evaluation.gates:
        for signoff in gate.signoffs:
            phase, group = gate.phase, signoff.group
            title = f"{phase.name} sign-off by {group.title}"
            states[f"{phase.id}:{group.id}"] = _State(group.id, title, phase.id, signoff.state)
    return states
