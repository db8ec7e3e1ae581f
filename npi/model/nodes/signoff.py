"""A product group's sign-off as a node, and the veto that it must lift first."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from pydantic import Field

from npi.model.nodes.node import (
    Blocker,
    GroupDecision,
    Node,
    Page,
    PhaseGraph,
    PhaseState,
    TimeLeft,
    links_from,
)
from npi.model.plan.duration import ZERO
from npi.model.plan.graph_ids import signoff_node, veto_node
from npi.model.plan.tasks import Constraint
from npi.model.plan.worktime import WorkTime
from npi.model.program.program import Program


class _GroupNode(Node):
    group_id: str = Field(exclude=True)
    group_title: str = Field(exclude=True)

    @property
    def page(self) -> Page:
        return signoff_page(self.group_id, self.phase or "")


class SignOffNode(_GroupNode):
    id_prefix = "signoff:"
    always_shown = False
    slip_words: ClassVar = {"signoff": ("review due or late", "review done")}

    @classmethod
    def add_to(cls, graph: PhaseGraph) -> None:
        state, phase, added = graph.state, graph.state.phase, []
        verdicts = (state.verdicts[each.id] for each in state.program.criteria if each.phase == phase.id)
        met = [verdict.since if verdict.satisfied else None for verdict in verdicts]
        for signoff in () if graph.state.exited else graph.state.signoffs:
            group, awaited = signoff.group, signoff.state != "approved"
            vetoes = [VetoNode.add_for(signoff, graph)] if signoff.vetoes else []
            node = cls.unchecked(
                id=signoff_node(group.id, phase.id),
                name=f"{group.title} signs off {phase.name}",
                estimate=(awaited and group.review) or ZERO,
                constraint=_not_before_approval(signoff, state.program),
                after=(*graph.gate_inputs, *links_from(vetoes, "a group signs off once its veto is lifted")),
                phase=phase.id,
                owner=next(iter(group.signers), None),
                group_id=group.id,
                group_title=group.title,
            )
            added.append(graph.add(node, awaited))
            vetoed = veto_node(group.id, phase.id) in state.time_left  # also where a what-if lifts it
            if awaited and met and group.review and group.review.amount and not vetoed:
                graph.count_from(node, *met, *(each.since for each in state.time_left.get(node.id, ())))
            elif not awaited and state.program.updates and node.id in graph.open:
                graph.count_from(node)
        if added:
            graph.gate_inputs = [*links_from(added, f"the {phase.name} gate waits for every sign-off")]

    @classmethod
    def awaited(cls, state: PhaseState) -> Iterator[Blocker]:
        """Separate from `blockers`, since sign-offs are listed only once nothing else blocks."""
        for signoff in (each for each in state.signoffs if each.state != "approved"):
            waits = (
                f"must approve again: {signoff.reason}" if signoff.state == "stale" else "has not signed off"
            )
            if not signoff.group.signers:
                waits += ", and the program names no signer for it"
            yield _blocker(signoff_node(signoff.group.id, state.phase.id), signoff, state, waits)

    @property
    def overdue_text(self) -> str:
        return f"The review by {self.group_title} is overdue"

    @property
    def overdue_remedy(self) -> str:
        return "approve or veto"

    @property
    def slip_cause(self) -> str:
        return "signoff"


class VetoNode(_GroupNode):
    id_prefix = "veto:"
    label_prefix = "Veto: "
    blocker_rank = 0
    protects_work = True
    slip_words: ClassVar = {"veto": ("veto", "veto lifted")}

    @classmethod
    def add_for(cls, signoff: GroupDecision, graph: PhaseGraph) -> str:
        """One node stands for all of a group's open vetoes, and ends with the last of them."""
        group, program = signoff.group, graph.state.program
        vetoes = graph.state.time_left[veto_node(group.id, graph.state.phase.id)]
        named = [name for veto in vetoes for name in veto.tasks if name in graph.tasks.active]
        last = _last_to_end(vetoes, program, together=any(map(graph.is_open, named)))
        node = cls.unchecked(
            id=veto_node(group.id, graph.state.phase.id),
            name=f"{group.title} lifts its veto",
            estimate=last.length or ZERO,
            after=links_from(named, "the veto names this task"),
            phase=graph.state.phase.id,
            owner=next(iter(group.signers), None),
            group_id=group.id,
            group_title=group.title,
        )
        if last.length and last.length.amount:
            graph.count_from(node, last.since)
        if any(not veto.length and not any(map(graph.is_open, veto.tasks)) for veto in vetoes):
            graph.unestimated[node.id] = f"The veto by {group.title} has no estimate"
        return graph.add(node, is_open=True)

    @classmethod
    def blockers(cls, state: PhaseState) -> Iterator[Blocker]:
        for signoff in (each for each in state.signoffs if each.state == "vetoed"):
            text = f"has vetoed: {signoff.reason}"
            if lifts_when := "; ".join(veto.lifts_when for veto in signoff.vetoes if veto.lifts_when):
                text += f" (lifts when: {lifts_when})"
            yield _blocker(veto_node(signoff.group.id, state.phase.id), signoff, state, text)

    @property
    def overdue_text(self) -> str:
        return f"The veto by {self.group_title} has outlasted its estimate"

    @property
    def slip_title(self) -> str:
        return f"Veto by {self.group_title}"

    @property
    def slip_cause(self) -> str:
        return "veto"

    @property
    def causes_waiting(self) -> bool:
        return True


def _not_before_approval(signoff: GroupDecision, program: Program) -> Constraint | None:
    """The status date alone would let what follows the gate begin on the morning of an evening's approval."""
    if signoff.approved_at is None:
        return None
    return Constraint(type="start_no_earlier_than", date=program.wall_clock(signoff.approved_at))


def signoff_page(group_id: str, phase_id: str) -> Page:
    return Page("sign-off", {"group": group_id, "gate": phase_id})


def _blocker(node: str, signoff: GroupDecision, state: PhaseState, predicate: str) -> Blocker:
    group, text = signoff.group, f"{signoff.group.title} {predicate}"
    page, detail = signoff_page(group.id, state.phase.id), predicate.partition(": ")[2] or text
    return Blocker(
        node, text, ", ".join(group.signers), page, signoff.state, group.title, detail, counted=True
    )


def _last_to_end(vetoes: Sequence[TimeLeft], program: Program, together: bool) -> TimeLeft:
    """If they wait for tasks they all start `together`, and else each on its own day."""
    if len(vetoes) == 1:
        return vetoes[0]
    worktime = WorkTime(program.calendar, program.start)

    def end(veto: TimeLeft) -> int:
        start, length = worktime.as_start(vetoes[-1].since if together else veto.since), veto.length or ZERO
        minutes = length.minutes(program.minutes_per_day)
        return (
            0 if not minutes else start + minutes if length.elapsed else worktime.after_work(start, minutes)
        )

    return max(vetoes, key=end)
