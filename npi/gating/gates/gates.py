"""A gate's state."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from npi.gating.gates.flags import (
    NO_HISTORY,
    Flag,
    GateHistory,
    carried_enablement,
    late_failures,
    regressions,
    restored_store,
)
from npi.gating.signoff.conditions import Condition, conditions_of
from npi.gating.signoff.signoffs import SignOff, sign_off
from npi.model.diagnostics import NotFound
from npi.model.formatting import format_date
from npi.model.ledger.events import Entry, Exited, GroupEvent, Reopened, WentStale, events_of
from npi.model.nodes.kinds import NODE_KINDS
from npi.model.nodes.node import Blocker, Page, PhaseState
from npi.model.nodes.signoff import SignOffNode, signoff_page
from npi.model.nodes.task_index import index_tasks
from npi.model.plan.graph_ids import gate_node
from npi.model.program.criteria import Verdict
from npi.model.program.program import Phase, Program, standard_phase

GateState = Literal["blocked", "awaiting_signoff", "ready", "exited"]


@dataclass(frozen=True)
class Gate:
    """The end of a phase: whether the program may pass it, and what blocks it."""

    phase: Phase
    state: GateState
    blockers: tuple[Blocker, ...] = ()
    """All that keeps it from being ready; when nothing blocks, the sign-offs awaited."""
    signoffs: tuple[SignOff, ...] = ()
    exit: Entry | None = None
    exited_on: date | None = None
    """Local to the program. A declared exit may have none."""
    conditions: tuple[Condition, ...] = ()
    """The open conditions that block it."""
    flags: tuple[Flag, ...] = ()

    @property
    def declared(self) -> bool:
        """It closed before the program was loaded, and so was never judged."""
        return self.state == "exited" and self.exit is None

    @property
    def carried_over(self) -> tuple[str, ...]:
        """The tasks that were unfinished at its exit."""
        return self.exit.event.carried_over if self.exit and isinstance(self.exit.event, Exited) else ()

    def signoff(self, group_id: str) -> SignOff:
        for signoff in self.signoffs:
            if signoff.group.id == group_id:
                return signoff
        raise NotFound(f"{self.phase.name} sign-off by", group_id, (each.group.id for each in self.signoffs))


def exits_of(program: Program, entries: Sequence[Entry]) -> dict[str, Entry | None]:
    """The phases that have exited, each with its entry unless it was only declared."""
    exits: dict[str, Entry | None] = dict.fromkeys(program.exited)
    for entry in entries:
        if entry.event.kind == "exited":
            exits[entry.event.phase] = entry
        elif isinstance(entry.event, Reopened):
            exits.pop(entry.event.phase, None)
    return exits


def unfinished_through(program: Program, phase: Phase) -> tuple[str, ...]:
    """What its exit would carry over: the phase's own tasks, and those that were carried into it."""
    phases = {each.id for each in program.phases[: program.phases.index(phase) + 1]}
    unfinished = index_tasks(program.tasks).open_details
    return tuple(task.id for task in program.tasks if task.phase in phases and task.id in unfinished)


def judge_gates(
    program: Program,
    verdicts: Mapping[str, Verdict],
    entries: Sequence[Entry],
    unrecorded: Sequence[WentStale] = (),
    history: GateHistory = NO_HISTORY,
) -> tuple[Gate, ...]:
    """`unrecorded` are the approvals that have gone stale since the ledger was last written."""
    exits = exits_of(program, entries)
    decisions = [entry for entry, _ in events_of(entries, GroupEvent)]
    conditions = [each for each in conditions_of(program, decisions) if not each.closed]
    gates: list[Gate] = []
    due: tuple[Condition, ...] = ()  # a gate's open conditions block the next gate that has not exited
    for phase in program.phases:
        signoffs = tuple(
            sign_off(group, phase.id, decisions, unrecorded) for group in program.groups_asked(phase)
        )
        if phase.id in exits:
            gates.append(_exited(program, phase, signoffs, exits[phase.id]))
        else:
            is_next = all(gate.state == "exited" for gate in gates)
            state = PhaseState(program, phase, verdicts, signoffs, exited=False, is_next=is_next)
            gates.append(_open(state, signoffs, due, gates[-1] if gates else None))
            due = ()
        due += tuple(each for each in conditions if each.terms.phase == phase.id)
    return _flagged(program, verdicts, gates, history)


def _exited(program: Program, phase: Phase, signoffs: tuple[SignOff, ...], entry: Entry | None) -> Gate:
    if entry is None:
        return Gate(phase, "exited", exited_on=program.exited[phase.id])
    # All who were asked then had approved. A group or a sign-off that came later was never asked.
    given = tuple(each for each in signoffs if each.state == "approved")
    return Gate(phase, "exited", (), given, entry, program.wall_clock(entry.time))


def _open(
    state: PhaseState, signoffs: tuple[SignOff, ...], conditions: tuple[Condition, ...], before: Gate | None
) -> Gate:
    kinds = sorted(NODE_KINDS, key=lambda kind: kind.blocker_rank)
    found = [blocker for kind in kinds for blocker in kind.blockers(state)]
    found += _own_blockers(state.program, state.phase, conditions, before)
    if found:
        return Gate(state.phase, "blocked", tuple(found), signoffs, conditions=conditions)
    awaited = tuple(SignOffNode.awaited(state))
    return Gate(state.phase, "awaiting_signoff" if awaited else "ready", awaited, signoffs)


def _own_blockers(
    program: Program, phase: Phase, conditions: Sequence[Condition], before: Gate | None
) -> Iterator[Blocker]:
    """The blockers that have no node but a gate's."""
    node, tpms = gate_node(phase.id), ", ".join(program.tpms)
    if phase.signoff and not any(criterion.phase == phase.id for criterion in program.criteria):
        text = f"{phase.name} asks for sign-off but has no criteria"
        yield Blocker(node, text, tpms, Page("set-up", {"view": "criteria"}))
    for condition in conditions:
        terms, group = condition.terms, program.group(condition.terms.group)
        text = f"Condition {condition.number} of {group.title} is open: {terms.text}"
        page = signoff_page(terms.group, terms.phase)
        yield Blocker(node, f"{text} (due {format_date(terms.due)})", terms.owner, page)
    if before and before.state != "exited":
        page = Page("overview", {"gate": before.phase.id})
        yield Blocker(gate_node(before.phase.id), f"{before.phase.name} has not exited", tpms, page)


def _flagged(
    program: Program, verdicts: Mapping[str, Verdict], gates: list[Gate], history: GateHistory
) -> tuple[Gate, ...]:
    """Flags about exited gates go on the next gate, or on the last once all have exited."""
    following = next((gate for gate in gates if gate.state != "exited"), gates[-1])
    judged = [gate for gate in gates if gate.exit]
    flags = [
        flag
        for gate in judged
        for flag in regressions(program, gate.phase, verdicts, history.unjudged_at_exit)
    ]
    if judged and following.state != "exited" and standard_phase(following.phase.id) == "pvt":
        flags += carried_enablement(program, judged[-1].carried_over, following.phase)
    placed = [*history.flags, *((following.phase.id, flag) for flag in flags)]
    for gate in (each for each in gates if each.state != "exited"):
        late = late_failures(program, verdicts, gate.phase, first=gate is following)
        placed += ((gate.phase.id, flag) for flag in late)
        if history.restored:
            placed.append((gate.phase.id, restored_store(program, *history.restored, gate.phase)))
    return tuple(
        replace(gate, flags=tuple(flag for phase_id, flag in placed if phase_id == gate.phase.id))
        for gate in gates
    )
