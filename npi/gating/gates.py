"""A gate's state, and what stands in its way."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from npi.gating.signoffs import SignOff, sign_off
from npi.model.acts import Entry, Exited
from npi.model.criteria import Verdict
from npi.model.diagnostics import NotFound
from npi.model.nodes import criterion_node, gate_node, signoff_node, veto_node
from npi.model.program import Phase, Program

GateState = Literal["blocked", "awaiting_signoff", "ready", "exited"]

_CRITERION_FAULTS = {"failed": "has failed", "missing": "lacks evidence", "stale": "has stale evidence"}


@dataclass(frozen=True)
class Blocker:
    node: str
    """The graph's node whose finish clears it."""
    text: str
    owner: str = ""


@dataclass(frozen=True)
class Gate:
    phase: Phase
    state: GateState
    blockers: tuple[Blocker, ...] = ()
    """All that keeps it from being ready; when nothing blocks, the sign-offs awaited."""
    signoffs: tuple[SignOff, ...] = ()
    exit: Entry | None = None
    exited_on: date | None = None
    """Local to the program. A declared exit may have none."""

    @property
    def declared(self) -> bool:
        """It closed before the program was loaded, and so was never judged."""
        return self.state == "exited" and self.exit is None

    def signoff(self, group_id: str) -> SignOff:
        for signoff in self.signoffs:
            if signoff.group.id == group_id:
                return signoff
        raise NotFound(f"{self.phase.name} sign-off by", group_id, (each.group.id for each in self.signoffs))


def judge_gates(
    program: Program, verdicts: Mapping[str, Verdict], entries: Sequence[Entry]
) -> tuple[Gate, ...]:
    exits = {entry.act.phase: entry for entry in entries if isinstance(entry.act, Exited)}
    gates: list[Gate] = []
    for phase in program.phases:
        signoffs = tuple(sign_off(group, phase.id, entries) for group in program.groups_asked(phase))
        if entry := exits.get(phase.id):
            day = entry.time.astimezone(program.zone).replace(tzinfo=None, second=0, microsecond=0)
            gates.append(Gate(phase, "exited", (), signoffs, entry, day))
        elif phase.id in program.exited:
            gates.append(Gate(phase, "exited", exited_on=program.exited[phase.id]))
        elif blockers := tuple(_blockers(program, phase, verdicts, signoffs, gates[-1] if gates else None)):
            gates.append(Gate(phase, "blocked", blockers, signoffs))
        else:
            awaited = tuple(_awaited(phase, signoffs))
            gates.append(Gate(phase, "awaiting_signoff" if awaited else "ready", awaited, signoffs))
    return tuple(gates)


def _blockers(
    program: Program,
    phase: Phase,
    verdicts: Mapping[str, Verdict],
    signoffs: Sequence[SignOff],
    before: Gate | None,
) -> Iterator[Blocker]:
    for signoff in signoffs:
        if signoff.state == "vetoed":
            group = signoff.group
            text = f"{group.title} has vetoed: {signoff.reason}"
            yield Blocker(veto_node(group.id, phase.id), text, ", ".join(group.signers))
    criteria = [criterion for criterion in program.criteria if criterion.phase == phase.id]
    for state, fault in _CRITERION_FAULTS.items():
        for criterion in criteria:
            if (verdict := verdicts[criterion.id]).state == state:
                owners = program.axis(criterion.axis).owners if criterion.axis else ()
                text = f"{criterion.title} {fault}: {verdict.summary}"
                yield Blocker(criterion_node(criterion.id), text, criterion.owner or ", ".join(owners))
    tpms = ", ".join(program.tpms)
    if before and before.state != "exited":
        yield Blocker(gate_node(before.phase.id), f"{before.phase.name} has not exited", tpms)
    if phase.signoff and not criteria:
        yield Blocker(gate_node(phase.id), f"{phase.name} asks for sign-off but has no criteria", tpms)


def _awaited(phase: Phase, signoffs: Sequence[SignOff]) -> Iterator[Blocker]:
    for signoff in signoffs:
        if signoff.state != "approved":
            group = signoff.group
            waits = (
                f"must approve again: {signoff.reason}" if signoff.state == "stale" else "has not signed off"
            )
            yield Blocker(
                signoff_node(group.id, phase.id), f"{group.title} {waits}", ", ".join(group.signers)
            )
