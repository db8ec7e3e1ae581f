"""The errors and warnings of levelling."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from npi.model.diagnostics import Diagnostic, InputError, suggest
from npi.model.formatting import format_date, pluralize, truncated_list
from npi.model.plan.worktime import BITS, Ints, wall_time
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.levelling.demand import pool_words
from npi.schedule.levelling.problem import Problem
from npi.schedule.levelling.serial_sgs import NoRoom, Placer
from npi.schedule.levelling.usage import Supply, supply_steps
from npi.schedule.naming import warning
from npi.schedule.network.network import needs_of

_MAX_LISTED = 20


class NeverFits(InputError):
    """Some task finds no room, however long it waits."""


def require_room(problem: Problem, supply: Supply) -> None:
    """Refuses tasks that need more than their pool ever has."""
    faults, stated = [], sorted({each.pool for each in supply})
    for pool, use in problem.uses.items():
        peak = int(supply_steps(supply, pool).counts.max())
        large = use.ahead.where(use.ahead.servers > peak)
        if pool in stated:
            lack, remedy = f"there are never more than {peak:,}", "Lower its `servers`, or raise the supply."
        else:
            lack, remedy = "the supply has no such pool", suggest(pool, stated, "Add it to `servers`.")
        for task, servers in zip(large.task.tolist(), large.servers.tolist(), strict=True):
            faults.append((problem.schedule.tasks[task].id, pool_words(servers, pool), lack, remedy))
    listed = [
        Diagnostic("never-fits", f'"{task}" needs {need}, but {lack}', remedy)
        for task, need, lack, remedy in faults[:_MAX_LISTED]
    ]
    if len(faults) > _MAX_LISTED:
        listed.append(Diagnostic("never-fits", f"{len(faults) - _MAX_LISTED:,} more can never fit either"))
    if listed:
        raise NeverFits(*listed)


def no_room(placer: Placer, stuck: NoRoom) -> NeverFits:
    problem = placer.problem
    task, alone = problem.schedule.tasks[stuck.node], placer.fits_alone(stuck.node)
    need = " and ".join(pool_words(servers, pool) for pool, servers in needs_of(task).items())
    if alone:
        message = (
            f'"{task.id}" needs {need}, and no order was found that leaves it room before the supply falls'
        )
    else:
        ready = wall_time(problem.schedule.dates.early_start[stuck.node])
        message = (
            f'"{task.id}" needs {need}, but from {format_date(ready)} on there are '
            "never that many for long enough"
        )
    return NeverFits(Diagnostic("never-fits", message, "Keep the servers longer, or shorten or drop work."))


def unfit_reasons(schedule: Schedule, unfit: Sequence[int]) -> dict[str, str]:
    """By task id: why it found no room."""
    supply, reasons = schedule.network.plan.servers, {}
    peak = cache(lambda pool: int(supply_steps(supply, pool).counts.max()))
    for task in map(schedule.tasks.__getitem__, unfit):
        needs = needs_of(task)
        if pool := next((pool for pool, servers in needs.items() if servers > peak(pool)), None):
            needs = {pool: needs[pool]}
            lack = f"there are never more than {peak(pool):,}" if peak(pool) else "there are none"
        else:
            lack = "no room was found for it before the supply falls"
        need = " and ".join(pool_words(servers, pool) for pool, servers in needs.items())
        reasons[task.id] = f'"{task.title}" needs {need}, but {lack}'
    return reasons


def supply_warnings(schedule: Schedule, supply: Supply) -> Iterator[Diagnostic]:
    """What the plan says about servers that does not count."""
    summaries = (schedule.tasks[number] for number in np.flatnonzero(schedule.network.summary).tolist())
    if named := [task.id for task in summaries if needs_of(task)]:
        message = f"Servers on a summary are not counted: {truncated_list(named)}"
        yield warning("summary-servers", message, "State them on the tasks under it.")
    days = Counter((each.pool, each.since) for each in dict.fromkeys(supply))
    for (pool, since), entries in days.items():
        if entries > 1:
            message = (
                f'The pool "{pool}" has {entries} totals from {format_date(since)}, and the last one counts'
            )
            yield warning("repeated-supply", message, "State one total for each day, not each delivery.")


def move_warnings(problem: Problem, starts: Ints) -> Iterator[Diagnostic]:
    late = problem.finishes(starts) >> BITS > problem.due >> BITS
    tasks, running, pinned = problem.schedule.tasks, set(problem.running), set(problem.pinned)
    moved = np.flatnonzero(late[: len(tasks)]).tolist()
    for code, chosen, effect in (
        ("paused", running, "under way must pause for lack of servers"),
        ("pin-moved", pinned - running, "must move past a pinned date for lack of servers"),
        ("deadline-missed", set(moved) - pinned - running, "must end past a deadline for lack of servers"),
    ):
        if names := [tasks[node].id for node in moved if node in chosen]:
            yield warning(code, f"{pluralize(len(names), 'task')} {effect}: {truncated_list(names)}")
