"""The state of each node on one criterion."""

from datetime import datetime
from typing import Literal, NamedTuple

from npi.gating.rules.base import MeasuredRule
from npi.gating.rules.support.findings import Rating
from npi.gating.verdicts.criterion import current_coverage, former_coverage, off_roster
from npi.model.program.criteria import Criterion
from npi.model.program.inputs import EvaluationInput

State = Literal["pass", "fail", "unusable", "stale", "silent", "off_build", "off_roster"]


class NodeState(NamedTuple):
    node: str
    state: State
    """`unusable` has results that settle nothing: errors, skips, or too few."""
    note: str = ""
    value: float | None = None
    time: datetime | None = None


def node_states(inputs: EvaluationInput, criterion: Criterion) -> list[NodeState]:
    """The roster in its order, then the others. In a rule on runs, the nodes of the runs that were judged."""
    if not isinstance(criterion.rule, MeasuredRule):
        return []
    coverage = current_coverage(inputs, criterion, criterion.rule)
    former = former_coverage(coverage, any_build=True).ratings if coverage.silent else {}
    states = {
        node: _state(node, coverage.ratings.get(node), former.get(node))
        for node in coverage.roster or coverage.ratings
    }
    for node, rating in coverage.off_build.items():
        if states[node].state != "fail":
            states[node] = NodeState(node, "off_build", rating.note, time=rating.time)
    for node, rating in off_roster(coverage.scope).items():
        note = rating.note if rating.outcome == "fail" else ""
        states.setdefault(node, NodeState(node, "off_roster", note, time=rating.time))
    return list(states.values())


def _state(node: str, rating: Rating | None, former: Rating | None) -> NodeState:
    if rating and rating.outcome != "unknown":
        return NodeState(node, rating.outcome, rating.note, rating.value, rating.time)
    if former and former.outcome != "unknown":
        return NodeState(node, "stale", former.note, former.value, former.time)
    if rating:
        return NodeState(node, "unusable", rating.note, rating.value, rating.time)
    return NodeState(node, "silent")
