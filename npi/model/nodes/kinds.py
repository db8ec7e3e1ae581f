"""The list of node kinds."""

from npi.model.nodes import bug, criterion, milestones, signoff
from npi.model.nodes.node import Node
from npi.model.program.program import Program

NODE_KINDS: list[type[Node]] = [
    bug.BugNode,
    criterion.CriterionNode,
    milestones.AxisNode,
    signoff.VetoNode,
    signoff.SignOffNode,
    milestones.GateNode,
]
"""In the order in which they are added to the graph. Sign-offs wait for the kinds above them."""

RESERVED_PREFIXES = tuple(kind.id_prefix for kind in NODE_KINDS if kind.reserves_prefix)


def is_node_id(text: str) -> bool:
    """For an id from a user's file or command. Code that has the task asks `task.is_task`."""
    return text.startswith(RESERVED_PREFIXES)


def names_node(program: Program, text: str) -> bool:
    """As `is_node_id`, and also for a bug, unless a task has that id."""
    is_bug = text.startswith(bug.BugNode.id_prefix)
    return is_node_id(text) or (is_bug and all(task.id != text for task in program.tasks))


def linkable_nodes(program: Program) -> set[str]:
    """The ids that `after` may name, besides those of tasks."""
    return {name for kind in NODE_KINDS for name in kind.link_targets(program)}
