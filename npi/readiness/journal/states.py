"""Charging a changed verdict, a decision or a setting to the node that it changed."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from npi.gating.verdicts.evaluator import Evaluator
from npi.model.journal import Charge, Subject
from npi.model.ledger.events import Entry, Exited, GroupEvent
from npi.model.ledger.watermark import INSTANT
from npi.model.nodes.bug import BugNode
from npi.model.nodes.criterion import CriterionNode
from npi.model.nodes.milestones import GateNode
from npi.model.nodes.node import Node, nodes_of
from npi.model.nodes.signoff import SignOffNode, VetoNode
from npi.model.plan.graph_ids import criterion_node
from npi.readiness.assessment import Assessment
from npi.readiness.journal.moves import driving_path, minutes_between, moves_of, subject_of


class LastWait(NamedTuple):
    """What a gate last waited for before its exit, and when that ended."""

    subject: Subject
    until: datetime


def last_wait(after: Assessment, evaluator: Evaluator, phase: str) -> LastWait | None:
    """The criterion that its newest result met. An approval is charged its own hours when it is given."""
    if after.gate(phase).signoffs:
        return None
    nodes, waits = _nodes(after), []
    for criterion in (each for each in after.program.criteria if each.phase == phase):
        newest = after.evaluation.verdicts[criterion.id].newest
        if newest and not (before := evaluator.verdict(criterion, newest - INSTANT)).satisfied:
            cause = "criterion_failed" if before.needs_rework else "criterion_rerun"
            waits.append(LastWait(subject_of(after, nodes[criterion_node(criterion.id)], cause), newest))
    return max(waits, key=lambda wait: wait.until, default=None)


def state_charges(
    before: Assessment, after: Assessment, entry: Entry | None, reason: str, wait: LastWait | None = None
) -> Iterator[Charge]:
    """One event's whole move goes to one node: a veto also takes the new review that it brings."""
    if not (moves := moves_of(before, after)):
        return
    if entry and isinstance(entry.event, Exited):
        yield from _exit_charges(after, entry, entry.event, moves, wait)
        return
    old, new = _nodes(before), _nodes(after)
    changed = [
        # A criterion that had failed on either side is reported as failed.
        max(filter(None, (new.get(name), old.get(name))), key=lambda node: node.causes_waiting)
        for name in old | new
        if _terms(before, old.get(name)) != _terms(after, new.get(name))
    ]
    for phase, minutes in moves.items():
        driving = set(driving_path(after if minutes > 0 else before, phase))
        node = min(
            changed,
            key=lambda node: (_rank(node), node.id not in driving, not isinstance(node, BugNode)),
            default=None,
        )
        if node and node.slip_cause:
            subject = subject_of(after, node, node.slip_cause)
            if entry and isinstance(entry.event, GroupEvent) and isinstance(node, VetoNode | SignOffNode):
                subject = subject._replace(owner=entry.by)
        else:
            cause = "servers" if entry and entry.event.kind == "baselined" else "link_changed"
            subject = Subject(after.program.id, after.program.title, entry.by if entry else "", cause)
        yield Charge(subject, reason or _finding(after, node), {phase: minutes})


def _nodes(assessment: Assessment) -> dict[str, Node]:
    added = assessment.graph.plan.tasks[len(assessment.program.tasks) :]
    return {node.id: node for node in nodes_of(added, Node) if node.slip_cause}


def _terms(assessment: Assessment, node: Node | None) -> object:
    """What a node says itself. The links of gates and sign-offs only follow from other nodes."""
    if node is None:
        return None
    links = () if isinstance(node, GateNode | SignOffNode) else node.after
    since = assessment.graph.plan.counts_from.get(node.id) if node.estimate and node.estimate.amount else None
    return node.estimate, node.remaining, node.actual_finish, node.slip_cause, links, since


def _rank(node: Node) -> int:
    """Reopening a gate changes its other nodes, and a veto or a failure changes sign-offs."""
    return 0 if isinstance(node, GateNode) else 2 if isinstance(node, SignOffNode) else 1


def _finding(assessment: Assessment, node: Node | None) -> str:
    verdict = isinstance(node, CriterionNode) and assessment.evaluation.verdicts.get(node.criterion_id)
    return verdict.summary if verdict else ""


def _exit_charges(
    after: Assessment, entry: Entry, event: Exited, moves: dict[str, int], wait: LastWait | None
) -> Iterator[Charge]:
    """Of the move of a gate that exits, only the time since it was ready is charged to the exit."""
    gates = (each for each in _nodes(after).values() if isinstance(each, GateNode))
    node, waited = next(each for each in gates if each.phase == event.phase), 0
    if wait and moves.get(event.phase, 0) > 0:
        times = (
            each.astimezone(after.program.zone).replace(tzinfo=None) for each in (wait.until, entry.time)
        )
        waited = max(0, moves[event.phase] - minutes_between(after, *times))
    for phase, minutes in moves.items():
        own = sorted((0, waited, minutes))[1]
        if wait and own:
            yield Charge(wait.subject, "", {phase: own})
        if minutes != own:
            yield Charge(subject_of(after, node, "gate_exit"), event.reason, {phase: minutes - own})
