"""How each node stands on one criterion."""

from datetime import datetime
from typing import Literal, NamedTuple

from npi.gating.rules.support.findings import NodeOutcome
from npi.gating.selection.inputs import EvaluationInput
from npi.gating.verdicts.criterion import current_coverage, former_coverage, off_roster
from npi.model.program.criteria import Criterion
from npi.model.program.rules import Attested

State = Literal["pass", "fail", "unusable", "stale", "silent", "off_roster"]


class NodeState(NamedTuple):
    node: str
    state: State
    """`unusable` has results that settle nothing: errors, skips, or too few."""
    note: str = ""
    value: float | None = None
    time: datetime | None = None


def node_states(inputs: EvaluationInput, criterion: Criterion) -> list[NodeState]:
    """The roster in its order, then the others. In a rule on runs, the nodes of the runs that were judged."""
    if isinstance(criterion.rule, Attested):
        return []
    coverage = current_coverage(inputs, criterion, criterion.rule)
    former = former_coverage(coverage, any_build=True).marks if coverage.silent else {}
    states = {
        node: _state(node, coverage.marks.get(node), former.get(node))
        for node in coverage.roster or coverage.marks
    }
    for node, mark in off_roster(coverage.scope).items():
        note = mark.note if mark.outcome == "fail" else ""
        states.setdefault(node, NodeState(node, "off_roster", note, time=mark.time))
    return list(states.values())


def _state(node: str, mark: NodeOutcome | None, former: NodeOutcome | None) -> NodeState:
    if mark and mark.outcome != "unknown":
        return NodeState(node, mark.outcome, mark.note, mark.value, mark.time)
    if former and former.outcome != "unknown":
        return NodeState(node, "stale", former.note, former.value, former.time)
    if mark:
        return NodeState(node, "unusable", mark.note, mark.value, mark.time)
    return NodeState(node, "silent")
