"""What a schedule asks of the servers, against what has been delivered."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal, NamedTuple

import numpy as np

from npi.model.diagnostics import Diagnostic, InputError
from npi.model.formatting import format_date
from npi.model.plan.tasks import DEFAULT_POOL
from npi.model.plan.worktime import BITS, Ints, wall_minutes, wall_time
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.levelling.usage import Holdings, PoolUse, Steps, pool_uses, supply_steps, uses_ahead

MAX_WEEKS = 52_000
_WEEK = 7 * 1440
_A_MONDAY = wall_minutes(date(2024, 1, 1))

Hours = Mapping[str | None, float]
"""Server-hours by axis; None stands for work on no axis."""


class Shortage(NamedTuple):
    """`needed` and `supply` are those of its worst moment."""

    pool: str
    start: datetime
    finish: datetime
    needed: int
    supply: int


@dataclass(frozen=True)
class SupplyCheck:
    state: Literal["respected", "exceeded", "unstated", "unused"]
    shortages: tuple[Shortage, ...] = ()

    @property
    def sentence(self) -> str:
        if self.state == "exceeded":
            first = self.shortages[0]
            return (
                f"These dates exceed server supply, first from {format_date(first.start)}: "
                f"{pool_words(first.needed, first.pool)} needed, {first.supply:,} supplied."
            )
        return {
            "respected": "These dates respect server supply.",
            "unstated": "These dates take servers as no limit: the plan states no supply.",
            "unused": "No work that is left needs servers.",
        }[self.state]


class Week(NamedTuple):
    pool: str
    monday: date
    peak: int
    """The most servers in use at once."""
    supply: int
    """The most that the pool has that week."""
    short: int
    """The most that unfinished work lacks at once."""
    server_hours: float
    by_axis: Hours
    supply_when_short: int
    """What the pool has when work lacks most; with no shortage, `supply`."""


@dataclass(frozen=True)
class Demand:
    """A server-hour is one server for one hour of a task's own time, working or elapsed."""

    weeks: tuple[Week, ...]
    server_hours: float
    by_pool: Mapping[str, float]
    by_axis: Hours


def pool_words(servers: int, pool: str) -> str:
    noun = "server" if servers == 1 else "servers"
    return f"{servers:,} {noun}" if pool == DEFAULT_POOL else f'{servers:,} "{pool}" {noun}'


def check_supply(schedule: Schedule) -> SupplyCheck:
    """Whether the work that is left ever needs more servers than there are."""
    supply = schedule.network.plan.servers
    uses = uses_ahead(schedule)
    if not uses or not supply:
        return SupplyCheck("unstated" if uses else "unused")
    shortages = [
        shortage
        for pool, use in uses.items()
        for shortage in _shortages(schedule, pool, _Balance.of(use, supply_steps(supply, pool)))
    ]
    shortages.sort(key=lambda shortage: shortage.start)
    return SupplyCheck("exceeded" if shortages else "respected", tuple(shortages))


def waits_for_servers(schedule: Schedule) -> bool:
    network = schedule.network
    return bool(network.plan.servers and not network.handovers) and check_supply(schedule).state == "exceeded"


def server_demand(schedule: Schedule) -> Demand:
    """Finished work counts too, at its actual dates."""
    supply = schedule.network.plan.servers
    weeks = tuple(
        week
        for pool, use in pool_uses(schedule).items()
        for week in _weeks(schedule, pool, use, supply_steps(supply, pool))
    )
    by_pool, by_axis = defaultdict[str, float](float), Counter[str | None]()
    for week in weeks:
        by_pool[week.pool] += week.server_hours
        by_axis.update(week.by_axis)
    return Demand(weeks, sum(by_pool.values()), dict(by_pool), dict(by_axis.most_common()))


class _Balance(NamedTuple):
    """One pool's figures, from each wall time to the next."""

    walls: Ints
    needed: Ints
    supply: Ints
    short: Ints

    @classmethod
    def of(cls, use: PoolUse, supply: Steps, cuts: Ints | None = None) -> "_Balance":
        past, ahead = use.past.load(), use.ahead.load()
        walls = np.unique(np.concatenate([past.walls, ahead.walls, supply.walls]))
        if cuts is not None:
            walls = np.union1d(walls, cuts)
        needed, supplied = past.at(walls) + ahead.at(walls), supply.at(walls)
        # What finished work alone once lacked is no shortage.
        short = np.where(ahead.at(walls) > 0, np.maximum(0, needed - supplied), 0)
        return cls(walls, needed, supplied, short)


def _shortages(schedule: Schedule, pool: str, balance: _Balance) -> Iterator[Shortage]:
    short = np.flatnonzero(balance.short)
    if not short.size:
        return
    # A night or a weekend between two shortages does not make them two.
    apart = schedule.calendar.work_between(balance.walls[short[:-1] + 1], balance.walls[short[1:]]) > 0
    for run in np.split(short, np.flatnonzero(apart) + 1):
        worst = run[balance.short[run].argmax()]
        start, finish = wall_time(balance.walls[run[0]]), wall_time(balance.walls[run[-1] + 1])
        yield Shortage(pool, start, finish, int(balance.needed[worst]), int(balance.supply[worst]))


def _weeks(schedule: Schedule, pool: str, use: PoolUse, supply: Steps) -> Iterator[Week]:
    held = use.whole
    if not held.task.size:
        return
    mondays = _mondays(int(held.start.min()), int(held.finish.max()))
    balance = _Balance.of(use, supply, mondays)
    firsts = np.searchsorted(balance.walls, mondays)
    peaks, supplies, shorts = (
        np.maximum.reduceat(column, firsts)[:-1].tolist()
        for column in (balance.needed, balance.supply, balance.short)
    )
    hours = _weekly_hours(schedule, held, mondays)
    for week, figures in enumerate(zip(peaks, supplies, shorts, strict=True)):
        by_axis = {axis: weekly[week] for axis, weekly in hours.items() if weekly[week]}
        worst = firsts[week] + balance.short[firsts[week] : firsts[week + 1]].argmax()
        when_short = int(balance.supply[worst]) if shorts[week] else supplies[week]
        yield Week(
            pool, wall_time(mondays[week]).date(), *figures, sum(by_axis.values()), by_axis, when_short
        )


def _mondays(start: int, finish: int) -> Ints:
    """From the one before `start` to the one after `finish`."""
    if finish - start > MAX_WEEKS * _WEEK:
        message = f"Work on servers spans more than {MAX_WEEKS:,} weeks"
        raise InputError(Diagnostic("too-many-weeks", message, "Check the longest estimates and lags."))
    return np.arange(start - (start - _A_MONDAY) % _WEEK, finish + _WEEK, _WEEK)


def _weekly_hours(schedule: Schedule, held: Holdings, mondays: Ints) -> dict[str | None, list[float]]:
    network = schedule.network
    alike: dict[tuple[str | None, int], list[int]] = defaultdict(list)
    calendars = network.nodes.calendar[held.task].tolist()
    for row, (task, calendar) in enumerate(zip(held.task.tolist(), calendars, strict=True)):
        alike[schedule.tasks[task].axis, calendar].append(row)
    minutes: dict[str | None, Ints] = defaultdict(lambda: np.zeros(len(mondays) - 1, dtype=np.int64))
    for (axis, calendar), rows in alike.items():
        start, finish, cuts = (
            network.calendars[calendar].ticks(walls) >> BITS
            for walls in (held.start[rows], held.finish[rows], mondays)
        )
        servers = held.servers[rows]
        minutes[axis] += np.diff(_accrued(start, servers, cuts) - _accrued(finish, servers, cuts))
    return {axis: (weekly / 60).tolist() for axis, weekly in minutes.items()}


def _accrued(since: Ints, servers: Ints, cuts: Ints) -> Ints:
    """The server-minutes up to each cut, if those servers run on from `since` for ever."""
    order = np.argsort(since)
    begun = np.searchsorted(since[order], cuts)
    running, head_start = (np.append(0, np.cumsum(each[order]))[begun] for each in (servers, servers * since))
    accrued: Ints = running * cuts - head_start
    return accrued
