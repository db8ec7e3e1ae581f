"""The dates and float of tasks: ticks become wall times, typed dates are kept, summaries roll up."""

from typing import NamedTuple

import numpy as np

from npi.model.plan.staffing import ELAPSED_CALENDAR, PROJECT_CALENDAR
from npi.model.plan.worktime import BITS, GAP, NEVER, Ints
from npi.schedule.cpm.passes import Passes
from npi.schedule.network.network import Flags, Network, Role, Times


class Dates(NamedTuple):
    """Wall times, by task."""

    early_start: Ints
    early_finish: Ints
    late_start: Ints
    late_finish: Ints


def early_dates(network: Network, walls: Times) -> Times:
    """Wall times by task, from those of the tasks' nodes."""
    typed_start, typed_finish = network.typed_start < NEVER, network.typed_finish < NEVER
    start = np.where(typed_start | network.summary, network.typed_start, walls.start)
    finish = np.where(typed_finish, network.typed_finish, walls.finish)
    roll_up(network, start, np.minimum, keep=typed_start)
    roll_up(network, finish, np.maximum, keep=typed_finish)
    return Times(start, finish)


def task_dates(network: Network, durations: Ints, early: Times, late: Times, shown: Times) -> Dates:
    """`shown` holds the `early_dates`."""
    count = len(network.tasks)
    # Work and deliveries finish as a shift ends. A milestone stays where its successor's late start puts it.
    finishes = late.finish[:count] & ~(
        ((network.late_lengths(durations)[:count] > 0) | network.delivery) * GAP
    )
    late_finish = _late(network, finishes, early.finish, shown.finish, network.nodes.done[:count])
    starts = network.task_starts(late.start) & ~(network.delivery * GAP)
    late_start = _late(network, starts, network.task_starts(early.start), shown.start, network.begun)
    late_start[network.summary], late_finish[network.summary] = NEVER, -NEVER
    roll_up(network, late_start, np.minimum)
    roll_up(network, late_finish, np.maximum)
    return Dates(*shown, late_start, late_finish)


def _late(network: Network, late: Ints, early: Ints, shown: Ints, past: Flags) -> Ints:
    """A late date that is past, or equal to the early one in working time, reads the same as that."""
    return np.where(past | (late >> BITS == early[: len(late)] >> BITS), shown, network.walls(late))


def roll_up(network: Network, values: Ints, combine: np.ufunc, keep: Flags | None = None) -> None:
    """Combines into each summary's value those of its children, except for the summaries to `keep`."""
    for batch in network.children_by_level:
        children = batch if keep is None else batch[~keep[network.parent[batch]]]
        combine.at(values, network.parent[children], values[children])


def float_minutes(network: Network, early: Times, latest_finish: Ints) -> Ints:
    """By task, on its own calendar; NEVER if it is finished or nothing limits it."""
    count = len(network.tasks)
    latest, finish = latest_finish[:count], early.finish[:count]
    bounded = (latest < NEVER // 2) & ~network.nodes.done[:count]
    minutes = np.where(bounded, (latest >> BITS) - (finish >> BITS), NEVER)
    # A weekend in which nothing else moves is no float for a task that runs through it.
    if (elapsed := np.flatnonzero(bounded & (network.nodes.calendar[:count] == ELAPSED_CALENDAR))).size:
        clock, office = network.calendars[ELAPSED_CALENDAR], network.calendars[PROJECT_CALENDAR]
        minutes[elapsed] = office.work_between(clock.walls(finish[elapsed]), clock.walls(latest[elapsed]))
    return minutes


def total_float_minutes(network: Network, early: Times, late: Times) -> Ints:
    """Where people's calendars differ, a task's start may have less float than its finish, or more."""
    minutes, (tasks, starts) = float_minutes(network, early, late.finish), network.shared
    to_start = (late.start[starts] >> BITS) - (early.start[starts] >> BITS)
    minutes[tasks] = np.where(minutes[tasks] < NEVER, np.minimum(minutes[tasks], to_start), NEVER)
    return minutes


def summary_float_minutes(network: Network, dates: Dates) -> Ints:
    """As in MS Project, the lesser of start and finish float; once it has begun, finish float alone."""
    begun = network.begun.astype(np.int64)
    roll_up(network, begun, np.maximum)
    minutes = np.full(len(network.tasks), NEVER)
    for number, _ in network.calendars_in_use:
        chosen = network.summary & (network.nodes.calendar[: len(minutes)] == number)
        between = network.calendars[number].work_between
        start = between(dates.early_start[chosen], dates.late_start[chosen])
        finish = between(dates.early_finish[chosen], dates.late_finish[chosen])
        minutes[chosen] = np.where(begun[chosen], finish, np.minimum(start, finish))
    return np.where(network.nodes.done[: len(minutes)], NEVER, minutes)


def overridden_minutes(passes: Passes, durations: Ints, early: Times) -> Ints:
    """By node: how much earlier a pinned date keeps it than it could otherwise start."""
    network, nodes = passes.network, passes.network.nodes
    pinned = network.pinned & ~nodes.done & (nodes.role != Role.FIRST_START)
    if not pinned.any():
        return np.zeros_like(durations)
    wanted = passes.allowed_starts(durations, early)
    return np.where(pinned, np.maximum(0, (wanted >> BITS) - (early.start >> BITS)), 0)
