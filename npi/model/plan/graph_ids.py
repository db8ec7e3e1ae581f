"""The ids of the graph's nodes that are not tasks. `after` may name the first three kinds."""

RESERVED_PREFIXES = ("criterion:", "axis:", "gate:", "signoff:", "veto:")


def criterion_node(criterion_id: str) -> str:
    return f"criterion:{criterion_id}"


def axis_node(axis_id: str, phase_id: str) -> str:
    return f"axis:{axis_id}:{phase_id}"


def gate_node(phase_id: str) -> str:
    return f"gate:{phase_id}"


def signoff_node(group_id: str, phase_id: str) -> str:
    return f"signoff:{group_id}:{phase_id}"


def veto_node(group_id: str, phase_id: str) -> str:
    return f"veto:{group_id}:{phase_id}"


def node_kind(node_id: str) -> str:
    return node_id.partition(":")[0] if node_id.startswith(RESERVED_PREFIXES) else "task"
