"""How the ids of the graph's nodes are spelt."""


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


def bug_node(bug_id: str) -> str:
    return f"bug:{bug_id}"
