"""Formats tasks and times for messages, and finds a task by its id or name."""

from datetime import datetime
from functools import partial

from npi.model.diagnostics import Diagnostic, InputError, NotFound
from npi.model.formatting import format_date, truncated_list
from npi.model.plan.graph_ids import gate_node
from npi.model.plan.tasks import Task
from npi.schedule.network.network import Network

warning = partial(Diagnostic, severity="warning")


def label(task: Task) -> str:
    return f'"{task.id}" [{task.name}]' if task.name and task.name != task.id else f'"{task.id}"'


def minute(moment: datetime) -> str:
    return f"{moment:%a} {format_date(moment)} {moment:%H:%M}"


def find_node(network: Network, name: str) -> str:
    """The id of the task or gate that goes by that id, phase or name."""
    if name in network.index:
        return name
    wanted = name.strip().casefold()
    by_id = [node for node in network.index if node.casefold() in (wanted, gate_node(wanted))]
    found = by_id or [task.id for task in network.tasks if task.name.strip().casefold() == wanted]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(
            Diagnostic("ambiguous", f'Several tasks go by "{name}"', f"Use its id: {truncated_list(found)}.")
        )
    if any(task.id == name for task in network.plan.tasks):
        raise InputError(
            Diagnostic("inactive", f'"{name}" is inactive, so it has no dates', "Make it active.")
        )
    raise NotFound(
        "task or gate", name, [*network.index, *(task.name for task in network.tasks if task.name)]
    )
