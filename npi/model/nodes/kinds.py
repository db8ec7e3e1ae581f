"""The list of node kinds."""

from npi.model.nodes import criterion, milestones, signoff
from npi.model.nodes.node import Node
from npi.model.program.program import Program

NODE_KINDS: list[type[Node]] = [
    criterion.CriterionNode,
    milestones.AxisNode,
    signoff.VetoNode,
    signoff.SignOffNode,
    milestones.GateNode,
]
"""In the order in which they are added to the graph. Sign-offs wait for the kinds above them."""

RESERVED_PREFIXES = tuple(kind.id_prefix for kind in NODE_KINDS)


def is_node_id(text: str) -> bool:
    """For an id from a user's file or command. Code that has the task asks `task.is_task`."""
    return text.startswith(RESERVED_PREFIXES)


def linkable_nodes(program: Program) -> set[str]:
    """The ids that `after` may name, besides those of tasks."""
    return {name for kind in NODE_KINDS for name in kind.link_targets(program)}
