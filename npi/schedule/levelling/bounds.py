"""A lower bound on the levelled finish."""

from collections.abc import Iterator

import numpy as np

from npi.model.plan.worktime import BITS, Ints, WorkTime
from npi.schedule.levelling.serial_sgs import Placer
from npi.schedule.levelling.usage import Holdings, Steps, supply_steps
from npi.schedule.network.network import ELAPSED_CALENDAR

_MAX_SIDE_BY_SIDE = 3


def finish_bound(placer: Placer) -> int:
    """In working minutes: the critical path, or the time that a pool needs to do its work."""
    schedule = placer.problem.schedule
    walls = [schedule.finish_wall]
    for pool, use in placer.problem.uses.items():
        calendars = schedule.network.nodes.calendar[use.ahead.task]
        for calendar in np.unique(calendars).tolist():
            # Only a calendar's own tasks surely fill its working hours. In elapsed time, all tasks count.
            held = use.ahead.where((calendars == calendar) | (calendar == ELAPSED_CALENDAR))
            worktime, lengths = schedule.network.calendars[calendar], schedule.durations[held.task]
            for servers, supply in _views(held, supply_steps(placer.supply, pool)):
                walls.append(_finish_of_work(worktime, held.start, servers * lengths, supply))
    return int(schedule.calendar.ticks(max(walls))) >> BITS


def _views(held: Holdings, supply: Steps) -> Iterator[tuple[Ints, Steps]]:
    """The pool as it is, and as slots: at most `n` tasks run at once that each need over 1/(n+1) of it."""
    yield held.servers, supply
    for side_by_side in range(1, _MAX_SIDE_BY_SIDE + 1):
        large = held.servers * (side_by_side + 1) > supply.counts.max()
        if large.any():
            yield large.astype(np.int64), Steps(supply.walls, supply.counts // held.servers[large].min())


def _finish_of_work(worktime: WorkTime, ready: Ints, work: Ints, supply: Steps) -> int:
    """The wall time at which the work ends, if no server idles while any of it is ready."""
    walls = np.unique(np.concatenate([ready, supply.walls[supply.walls > ready.min()]]))
    arriving = np.zeros_like(walls)
    np.add.at(arriving, np.searchsorted(walls, ready), work)
    minutes = (worktime.ticks(walls) >> BITS).tolist()
    backlog, end = 0, minutes[0]
    steps = zip(minutes, [*minutes[1:], None], arriving.tolist(), supply.at(walls).tolist(), strict=True)
    for since, until, arrives, servers in steps:
        backlog += arrives
        if backlog and servers:
            done = backlog if until is None else min(backlog, servers * (until - since))
            backlog -= done
            end = since + (done + servers - 1) // servers
    return int(worktime.walls(end << BITS))
