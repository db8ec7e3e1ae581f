"""The conditions that groups attach to their approvals."""

from collections.abc import Sequence
from dataclasses import dataclass

from npi.model.ledger.events import ConditionClosed, ConditionSet, Entry, events_of
from npi.model.program.program import Phase, Program


@dataclass(frozen=True)
class Condition:
    number: int
    terms: ConditionSet
    closed: Entry | None


def conditions_of(program: Program, entries: Sequence[Entry]) -> tuple[Condition, ...]:
    """A condition leaves with its group or its phase, and neither leaves without that group's consent."""
    closed = {event.condition: entry for entry, event in events_of(entries, ConditionClosed)}
    groups, phases = {each.id for each in program.product_groups}, {each.id for each in program.phases}
    return tuple(
        Condition(entry.number, terms, closed.get(entry.number))
        for entry, terms in events_of(entries, ConditionSet)
        if terms.group in groups and terms.phase in phases
    )


def takes_conditions(program: Program, phase: Phase) -> bool:
    """The last sign-off gate does not."""
    return any(later.signoff for later in program.phases[program.phases.index(phase) + 1 :])
