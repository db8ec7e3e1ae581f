"""Progress and pinned dates that do not fit the plan."""

from collections.abc import Iterator

import numpy as np

from npi.model.diagnostics import Diagnostic
from npi.model.formatting import format_date, pluralize, truncated_list
from npi.model.plan.worktime import BITS, NEVER, wall_time
from npi.schedule.cpm.paths import DrivingLinks
from npi.schedule.naming import warning
from npi.schedule.network.network import PROJECT_CALENDAR, SERVER_LINK, Network, Role, Times


def schedule_warnings(
    network: Network, overriding_pins: list[int], unstarted: list[int]
) -> Iterator[Diagnostic]:
    yield from _out_of_sequence(network)
    if pinned := [network.tasks[number].id for number in overriding_pins]:
        message = (
            f"{pluralize(len(pinned), 'task')} pinned earlier than the links allow: {truncated_list(pinned)}"
        )
        yield warning("pin-overrides-link", message, "`npi why` names the link; the pin may hide a slip.")
    if network.status is not None:
        yield from _overdue(network, network.status, unstarted)


def _overdue(network: Network, status: int, unstarted: list[int]) -> Iterator[Diagnostic]:
    for number in sorted(network.overrun):
        task = network.tasks[number]
        planned = f"estimate of {task.estimate}" if task.estimate else "planned finish"
        message = f'"{task.id}" is overdue: it has run past its {planned}'
        yield warning("overdue", message, "Record its finish or its `remaining` time.")
    # Nobody records the start of a criterion's rework or of a review.
    tasks = (network.tasks[number] for number in unstarted)
    if late := [task.id for task in tasks if task.is_task]:
        message = (
            f"{pluralize(len(late), 'task')} overdue to start, moved to the "
            f"status date: {truncated_list(late)}"
        )
        yield warning("late-start", message, "Record an `actual_start` for those that have begun.")
    later = (network.typed_finish < NEVER) & (network.typed_finish // 1440 > status // 1440)
    for number in np.flatnonzero(later).tolist():
        task, today = network.tasks[number], wall_time(status)
        if task.actual_finish:
            message = f'"{task.id}" is recorded as finished after the status date, {format_date(today)}'
            yield warning("future-actual", message, "Check its `actual_finish`.")


def _out_of_sequence(network: Network) -> Iterator[Diagnostic]:
    nodes, edges = network.nodes, network.edges
    begun = np.zeros_like(nodes.done)
    begun[: len(network.tasks)] = network.begun
    jumped = begun[edges.target] & ~nodes.done[edges.target] & ~nodes.done[edges.source]
    jumped &= ~edges.to_finish & (edges.lag >= 0) & (edges.link != SERVER_LINK)
    for edge in np.flatnonzero(jumped).tolist():
        source, target = edges.source[edge], edges.target[edge]
        task, before = network.tasks[target], network.tasks[nodes.task[source]]
        inherited = edges.link[edge] < 0
        waited_for = f'what precedes "{before.id}"' if inherited else f'"{before.id}"'
        event = "finished" if edges.from_finish[edge] else "started"
        effect = "" if network.status is None else "; the rest of it waits"
        message = f'"{task.id}" started out of sequence, before {waited_for} {event}{effect}'
        yield warning("out-of-sequence", message, "Remove the link if it no longer holds.")


def late_starts(network: Network, early: Times, driving: DrivingLinks) -> list[int]:
    nodes = network.nodes
    if network.status is None or network.status <= network.start:
        return []
    now = network.ticks_at(network.status)
    held = (
        (nodes.role == Role.WORK) & ~nodes.done & (nodes.duration > 0) & (early.start >> BITS == now >> BITS)
    )
    # Not those that a link would start now anyway.
    held[driving.edges.target[~nodes.done[driving.edges.source] | (driving.edges.lag > 0)]] = False
    held[
        driving.edges.target[np.isin(driving.edges.source, np.flatnonzero(network.typed_finish < NEVER))]
    ] = False
    return [
        number
        for number in np.flatnonzero(held).tolist()
        if network.typed_start[number] == NEVER and not _starts_now(network, number)
    ]


def _starts_now(network: Network, number: int) -> bool:
    """It is under way, or was planned for the status date anyway."""
    task = network.tasks[number]
    if task.percent_complete:
        return True
    planned = task.constraint.date if task.constraint else None
    if task.manual:
        planned = task.manual.start
    return planned is not None and network.calendars[PROJECT_CALENDAR].as_start(planned) == network.status
