"""What stands in a gate's way."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from npi.gating.signoff.conditions import Condition
from npi.gating.signoff.signoffs import SignOff
from npi.model.formatting import format_date
from npi.model.plan.graph_ids import criterion_node, gate_node, signoff_node, veto_node
from npi.model.program.criteria import Verdict
from npi.model.program.program import Phase, Program

_CRITERION_FAULTS = {"failed": "has failed", "missing": "lacks evidence", "stale": "has stale evidence"}


@dataclass(frozen=True)
class Blocker:
    node: str
    """The graph's node whose finish clears it."""
    text: str
    owner: str = ""


def open_vetoes(phase: Phase, signoffs: Sequence[SignOff]) -> Iterator[Blocker]:
    for signoff in (each for each in signoffs if each.state == "vetoed"):
        group = signoff.group
        text = f"{group.title} has vetoed: {signoff.reason}"
        if ways_out := "; ".join(veto.lifts_when for veto in signoff.vetoes if veto.lifts_when):
            text += f" (lifts when: {ways_out})"
        yield Blocker(veto_node(group.id, phase.id), text, ", ".join(group.signers))


def unmet_criteria(program: Program, phase: Phase, verdicts: Mapping[str, Verdict]) -> Iterator[Blocker]:
    criteria = [criterion for criterion in program.criteria if criterion.phase == phase.id]
    for state, fault in _CRITERION_FAULTS.items():
        for criterion in criteria:
            if (verdict := verdicts[criterion.id]).state == state:
                owners = program.axis(criterion.axis).owners if criterion.axis else ()
                text = f"{criterion.title} {fault}: {verdict.summary}"
                yield Blocker(criterion_node(criterion.id), text, criterion.owner or ", ".join(owners))
    if phase.signoff and not criteria:
        text = f"{phase.name} asks for sign-off but has no criteria"
        yield Blocker(gate_node(phase.id), text, ", ".join(program.tpms))


def open_conditions(program: Program, phase: Phase, conditions: Sequence[Condition]) -> Iterator[Blocker]:
    for condition in conditions:
        terms, group = condition.terms, program.group(condition.terms.group)
        text = (
            f"Condition {condition.number} of {group.title} is open: {terms.text} "
            f"(due {format_date(terms.due)})"
        )
        yield Blocker(gate_node(phase.id), text, terms.owner)


def earlier_gate(program: Program, before: Phase) -> Blocker:
    return Blocker(gate_node(before.id), f"{before.name} has not exited", ", ".join(program.tpms))


def awaited_signoffs(phase: Phase, signoffs: Sequence[SignOff]) -> Iterator[Blocker]:
    for signoff in (each for each in signoffs if each.state != "approved"):
        group = signoff.group
        waits = f"must approve again: {signoff.reason}" if signoff.state == "stale" else "has not signed off"
        if not group.signers:
            waits += ", and the program names no signer for it"
        yield Blocker(signoff_node(group.id, phase.id), f"{group.title} {waits}", ", ".join(group.signers))
