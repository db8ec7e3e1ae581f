"""How many servers each pool has, and which tasks hold them. A task keeps its servers overnight."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from npi.model.plan.tasks import ServerSupply
from npi.model.plan.worktime import NEVER, Ints, wall_minutes
from npi.model.program.limits import MAX_SERVERS
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.network.network import Flags

Supply = Sequence[ServerSupply]


class Steps(NamedTuple):
    """A count that holds from each wall time to the next. The first time is -NEVER."""

    walls: Ints
    counts: Ints

    def at(self, walls: Ints) -> Ints:
        return self.counts[np.searchsorted(self.walls, walls, side="right") - 1]


def supply_steps(supply: Supply, pool: str) -> Steps:
    """A pool is empty until its first entry, and a total holds from midnight."""
    totals = {wall_minutes(each.since): min(each.count, MAX_SERVERS) for each in supply if each.pool == pool}
    walls, counts = zip((-NEVER, 0), *sorted(totals.items()), strict=True)
    return Steps(np.array(walls), np.array(counts))


def with_total(supply: Supply, pool: str, count: int, otherwise_from: date) -> tuple[ServerSupply, ...]:
    """The same supply, except that the pool has `count` servers from its first delivery on."""
    since = min((each.since for each in supply if each.pool == pool and each.count), default=otherwise_from)
    total = ServerSupply.model_validate({"from": since, "count": count, "pool": pool})
    return (*(each for each in supply if each.pool != pool), total)


class Holdings(NamedTuple):
    """Spans of wall time in which a task holds servers of one pool."""

    task: Ints
    servers: Ints
    start: Ints
    finish: Ints

    def where(self, chosen: Flags) -> "Holdings":
        return Holdings(*(column[chosen] for column in self))

    def load(self) -> Steps:
        walls, step = np.unique(np.concatenate([[-NEVER], self.start, self.finish]), return_inverse=True)
        changes = np.zeros_like(walls)
        np.add.at(changes, step[1:], np.concatenate([self.servers, -self.servers]))
        return Steps(walls, np.cumsum(changes))


class PoolUse(NamedTuple):
    past: Holdings
    """Work that is done, which nothing can move."""
    ahead: Holdings

    @property
    def whole(self) -> Holdings:
        return Holdings(*map(np.concatenate, zip(self.past, self.ahead, strict=True)))

    @property
    def peak_ahead(self) -> int:
        """The most in use at once while unfinished work runs."""
        whole, ahead = self.whole.load(), self.ahead.load()
        return int(whole.counts.max(where=ahead.at(whole.walls) > 0, initial=0))


def pool_uses(schedule: Schedule) -> dict[str, PoolUse]:
    """The pools that detail tasks name, in order of name."""
    needs = schedule.network.server_needs
    if not needs:
        return {}
    network, dates, count = schedule.network, schedule.early_dates, len(schedule.tasks)
    resumes, ends = schedule.early_walls
    done = network.nodes.done[:count]
    paused = np.where(done, dates.finish, resumes)
    if network.status is not None:
        tonight = (network.status // 1440 + 1) * 1440  # work that finished today had them until then
        paused = np.minimum(paused, np.where(done, tonight, network.status))
    else:
        for number in np.flatnonzero(network.begun & ~done).tolist():
            paused[number] = min(paused[number], _worked_until(schedule, number))
    uses = {}
    for pool, (task, servers) in needs.items():
        past = Holdings(task, servers, dates.start[task], paused[task])
        ahead = Holdings(task, servers, resumes[task], ends[task])
        uses[pool] = PoolUse(
            past.where(network.begun[task] & (past.finish > past.start)),
            ahead.where(~done[task] & (schedule.durations[task] > 0)),
        )
    return uses


def uses_ahead(schedule: Schedule) -> dict[str, PoolUse]:
    """Of the pools that unfinished work needs."""
    return {pool: use for pool, use in pool_uses(schedule).items() if use.ahead.task.size}


def _worked_until(schedule: Schedule, number: int) -> int:
    """With no status date: when the done part of a started task ended. Its remainder may wait after that."""
    network, estimate = schedule.network, schedule.tasks[number].estimate
    whole = estimate.minutes(network.plan.minutes_per_day) if estimate else 0
    worked = whole - int(schedule.durations[number])
    start = int(schedule.early_dates.start[number])
    return network.calendar_of(number).after_work(start, worked) if worked > 0 else start
