"""Progress and pinned dates that do not fit the plan."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from npi.model.diagnostics import Diagnostic
from npi.model.formatting import format_date, pluralize, truncated_list
from npi.model.plan.staffing import PROJECT_CALENDAR
from npi.model.plan.worktime import BITS, GAP, NEVER, Ints, shifted, wall_time
from npi.schedule.cpm.passes import Passes
from npi.schedule.cpm.paths import DrivingLinks
from npi.schedule.naming import warning
from npi.schedule.network.network import SERVER_LINK, Flags, Network, Role, Times


def schedule_warnings(
    network: Network, overriding_pins: list[int], unstarted: list[int], late: Flags
) -> Iterator[Diagnostic]:
    yield from _out_of_sequence(network)
    if pinned := [network.tasks[number].id for number in overriding_pins]:
        message = (
            f"{pluralize(len(pinned), 'task')} pinned earlier than the links allow: {truncated_list(pinned)}"
        )
        yield warning("pin-overrides-link", message, "`npi why` names the link; the pin may hide a slip.")
    if network.status is not None:
        yield from _ran_out(network, late)
        yield from _past_status(network, network.status, unstarted)


def overdue(passes: Passes, durations: Ints, early: Times) -> Flags:
    """By task. Unstarted work is overdue once it should have finished, or a weekly update has missed it."""
    network, count = passes.network, len(passes.network.tasks)
    found = np.zeros(count, dtype=np.bool_)
    found[list(network.overrun)] = True
    if network.status is None or network.status <= network.start:
        return found
    nodes, today = network.nodes, network.ticks_at(network.status // 1440 * 1440)[:count]
    floors = np.append(network.own_floor, nodes.start_floor[count:])
    _hold_for_servers(network, early, floors)
    floors[network.shared.starts] = floors[network.shared.tasks]
    unheld = passes.for_network(replace(network, nodes=replace(nodes, start_floor=floors)))
    start, length = network.task_starts(unheld.allowed_starts(durations, early)), durations[:count]
    due = start | (length > 0) * GAP if network.plan.updates else shifted(start, length << BITS)
    due = np.where(length > 0, due, np.minimum(due, nodes.late_finish_cap[:count]))
    waiting = network.is_task & ~network.summary & ~network.begun & ~network.delivery & (due < today)
    resumes = network.ticks_at(network.status)[:count] | GAP
    waiting &= network.task_starts(early.start) <= resumes  # not for servers
    found[[n for n in np.flatnonzero(waiting).tolist() if not network.tasks[n].time_left]] = True
    return found


def _hold_for_servers(network: Network, early: Times, floors: Ints) -> None:
    """Work may have been waiting until the last servers of its pool were delivered or given up."""
    calendar, done = network.calendars[PROJECT_CALENDAR], network.nodes.done
    as_start, resumes = calendar.as_start, calendar.wall(calendar.tick(network.status or 0) | GAP)
    for pool, (tasks, _) in network.server_needs.items() if network.plan.servers else ():
        delivered = (as_start(each.since) for each in network.plan.servers if each.pool == pool)
        given_up = network.walls(early.finish)[tasks[done[tasks]]].max(initial=network.start)
        last = max([int(given_up), *(wall for wall in delivered if wall <= resumes)])
        floors[tasks] = np.maximum(floors[tasks], network.ticks_at(last)[tasks])


def _ran_out(network: Network, late: Flags) -> Iterator[Diagnostic]:
    for number in sorted(network.overrun):
        task = network.tasks[number]
        if task.promised:
            message = f'"{task.id}" is overdue: it was promised for {format_date(task.promised)}'
            yield warning("overdue", message, "Record its arrival, or a new `promised` date.")
            continue
        planned = f"estimate of {task.estimate}" if task.estimate else "planned finish"
        name = task.id if task.is_task else task.title  # a node's id is in nobody's plan
        message = f'"{name}" is overdue: it has run past its {"time left" if task.time_left else planned}'
        yield warning("overdue", message, "Record its finish or its `remaining` time." * task.is_task)
    for number in np.flatnonzero(
        late & ~network.delivery & (network.nodes.duration[: len(late)] == 0)
    ).tolist():
        message = f'"{network.tasks[number].id}" is overdue: it is past its date'
        yield warning("overdue", message, "Record its finish, or give it a new date.")


def _past_status(network: Network, status: int, unstarted: list[int]) -> Iterator[Diagnostic]:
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
    begun[network.shared.starts] = begun[network.shared.tasks]
    jumped = begun[edges.target] & ~nodes.done[edges.target] & ~nodes.done[edges.source]
    jumped &= ~edges.to_finish & (edges.lag >= 0) & (edges.link != SERVER_LINK)
    for edge in np.flatnonzero(jumped).tolist():
        source, target = edges.source[edge], edges.target[edge]
        task, before = network.tasks[nodes.task[target]], network.tasks[nodes.task[source]]
        if task is before:  # its own levelling delay
            continue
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
    held[network.shared.starts] = (~nodes.done & (early.start >> BITS == now >> BITS))[network.shared.starts]
    # Not those that a link would start now anyway.
    held[driving.edges.target[~nodes.done[driving.edges.source] | (driving.edges.lag > 0)]] = False
    held[
        driving.edges.target[np.isin(driving.edges.source, np.flatnonzero(network.typed_finish < NEVER))]
    ] = False
    return [
        number
        for number in np.flatnonzero(network.task_starts(held)).tolist()
        if network.typed_start[number] == NEVER and not _starts_now(network, number)
    ]


def _starts_now(network: Network, number: int) -> bool:
    """It is under way, or was planned for the status date anyway."""
    task = network.tasks[number]
    if task.time_left:
        return True
    planned = task.constraint.date if task.constraint else None
    if task.manual:
        planned = task.manual.start
    return planned is not None and network.calendars[PROJECT_CALENDAR].as_start(planned) == network.status
