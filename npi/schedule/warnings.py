"""Progress that does not fit the plan."""

from collections.abc import Iterator

import numpy as np

from npi.model.diagnostics import Diagnostic
from npi.model.wording import count, day, some
from npi.schedule.network import Network, Role
from npi.schedule.passes import Times
from npi.schedule.paths import DrivingLinks
from npi.schedule.worktime import BITS, wall_time


def progress_warnings(network: Network, early: Times, driving: DrivingLinks) -> Iterator[Diagnostic]:
    yield from _out_of_sequence(network)
    if network.status is None:
        return
    for number in sorted(network.overrun):
        task = network.tasks[number]
        message = f'"{task.id}" is overdue: it has run past its estimate of {task.estimate}'
        yield _warning("overdue", message, "Record its finish or its `remaining` time.")
    if late := [network.tasks[number].id for number in _late_starts(network, early, driving)]:
        message = f"{count(len(late), 'task')} overdue to start, moved to the status date: {some(late)}"
        yield _warning("late-start", message, "Record an `actual_start` for those that have begun.")
    for number, finish in network.typed_finish.items():
        task, today = network.tasks[number], wall_time(network.status)
        if task.actual_finish and wall_time(finish).date() > today.date():
            message = f'"{task.id}" is recorded as finished after the status date, {day(today)}'
            yield _warning("future-actual", message, "Check its `actual_finish`.")


def _warning(code: str, message: str, remedy: str) -> Diagnostic:
    return Diagnostic(code, message, remedy, severity="warning")


def _out_of_sequence(network: Network) -> Iterator[Diagnostic]:
    nodes, edges = network.nodes, network.edges
    begun = np.zeros_like(nodes.done)
    begun[nodes.task[nodes.role == Role.ACTUAL_START]] = True
    jumped = begun[edges.target] & ~nodes.done[edges.target] & ~nodes.done[edges.source]
    jumped &= edges.from_finish & ~edges.to_finish & (edges.lag >= 0)
    for source, target in zip(edges.source[jumped], edges.target[jumped], strict=True):
        task, before = network.tasks[target], network.tasks[nodes.task[source]]
        waited_for = f'"{before.id}"' if source < len(network.tasks) else f'what precedes "{before.id}"'
        effect = "" if network.status is None else "; the rest of it waits"
        message = f'"{task.id}" started out of sequence, before {waited_for} finished{effect}'
        yield _warning("out-of-sequence", message, "Remove the link if it no longer holds.")


def _late_starts(network: Network, early: Times, driving: DrivingLinks) -> list[int]:
    """Work that only the status date holds back."""
    nodes = network.nodes
    if network.status is None or network.status <= network.start:
        return []
    now = np.array([worktime.ticks(network.status) for worktime in network.calendars])[nodes.calendar]
    held = (
        (nodes.role == Role.WORK) & ~nodes.done & (nodes.duration > 0) & (early.start >> BITS == now >> BITS)
    )
    held[driving.edges.target[~nodes.done[driving.edges.source] | (driving.edges.lag > 0)]] = False
    for source, target in zip(driving.edges.source, driving.edges.target, strict=True):
        held[target] &= source not in network.typed_finish
    return [
        number
        for number in np.flatnonzero(held).tolist()
        if number not in network.typed_start and not _starts_now(network, number)
    ]


def _starts_now(network: Network, number: int) -> bool:
    task = network.tasks[number]
    planned = task.manual.start if task.manual else task.constraint.date if task.constraint else None
    return bool(task.percent_complete) or (
        planned is not None and network.calendars[0].as_start(planned) == network.status
    )
