"""How each node stands on one criterion."""

from datetime import datetime
from typing import Literal, NamedTuple

from npi.gating.case import Case
from npi.gating.rules.findings import Mark
from npi.gating.verdicts import current_call, former_call, off_roster
from npi.model.criteria import Criterion
from npi.model.rules import Attested

State = Literal["pass", "fail", "unusable", "stale", "silent", "off_roster"]


class NodeState(NamedTuple):
    node: str
    state: State
    """`unusable` has results that settle nothing: errors, skips, or too few."""
    note: str = ""
    value: float | None = None
    time: datetime | None = None


def node_states(case: Case, criterion: Criterion) -> list[NodeState]:
    """The roster in its order, then the others. In a rule on runs, the nodes of the runs that were judged."""
    if isinstance(criterion.rule, Attested):
        return []
    call = current_call(case, criterion, criterion.rule)
    former = former_call(call, any_build=True).marks if call.silent else {}
    states = {
        node: _state(node, call.marks.get(node), former.get(node)) for node in call.roster or call.marks
    }
    for node, mark in off_roster(call.scope).items():
        note = mark.note if mark.outcome == "fail" else ""
        states.setdefault(node, NodeState(node, "off_roster", note, time=mark.time))
    return list(states.values())


def _state(node: str, mark: Mark | None, former: Mark | None) -> NodeState:
    if mark and mark.outcome != "unknown":
        return NodeState(node, mark.outcome, mark.note, mark.value, mark.time)
    if former and former.outcome != "unknown":
        return NodeState(node, "stale", former.note, former.value, former.time)
    if mark:
        return NodeState(node, "unusable", mark.note, mark.value, mark.time)
    return NodeState(node, "silent")
