"""Float: the working time from a task's early dates to some later ones."""

import numpy as np

from npi.model.plan.worktime import BITS, NEVER, Ints
from npi.schedule.cpm.dates import Dates, roll_up
from npi.schedule.cpm.passes import Passes
from npi.schedule.network.network import ELAPSED_CALENDAR, PROJECT_CALENDAR, Network, Role, Times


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
    nodes = passes.network.nodes
    pinned = passes.network.pinned & ~nodes.done & (nodes.role != Role.FIRST_START)
    if not pinned.any():
        return np.zeros_like(durations)
    wanted = passes.floors(durations)
    np.maximum.at(wanted, passes.pushing.target, passes.bounds(durations, early))
    return np.where(pinned, np.maximum(0, (wanted >> BITS) - (early.start >> BITS)), 0)
