"""Adding working minutes to one time after another, as fast as Python can."""

from array import array
from collections.abc import Callable, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from npi.model.plan.worktime import BITS, GAP, NEVER, ShiftTable, WorkTime

Adder = Callable[[int, int], int]
"""Takes a time and minutes of work, and gives the first instant at which that work is done."""

_STEP_BITS = 8
"""A look-up table has an entry for every 256 minutes."""

_LOOKUPS: WeakKeyDictionary[ShiftTable, dict[bool, tuple[Sequence[int], ...]]] = WeakKeyDictionary()


def add_ticks(tick: int, minutes: int) -> int:
    return (tick & ~GAP) + (minutes << BITS)


def wall_adders(calendars: Sequence[WorkTime], backward: bool) -> list[Adder]:
    """One for each calendar. Going back, they take and give `~wall`.

    An adder that meets a time beyond its table replaces itself in the list, so each thread needs its own.
    """

    def slow_adder(number: int) -> Adder:
        worktime, table = calendars[number], None

        def add(wall: int, minutes: int) -> int:
            nonlocal table
            if abs(wall) >= NEVER // 2:
                return wall
            if backward:
                done = ~worktime.wall(~add_ticks(~worktime.tick(~wall), minutes))
            else:
                done = worktime.after_work(wall, minutes)
            if table is not worktime.table:
                adders[number] = _fast_adder(table := worktime.table, backward, add)
            return done

        return add

    adders = [slow_adder(number) for number in range(len(calendars))]
    return adders


def _fast_adder(table: ShiftTable, backward: bool, beyond: Adder) -> Adder:
    known = _LOOKUPS.setdefault(table, {})
    if backward not in known:
        known[backward] = _lookups(table, backward)
    starts, ends, worked, offsets, by_wall, by_work = known[backward]
    first, last, least, total = ends[0], starts[-1], worked[0], worked[-1]

    def add(wall: int, minutes: int) -> int:
        if first < wall < last:
            shift = by_wall[(wall - first) >> _STEP_BITS]
            while ends[shift] < wall:
                shift += 1
            start = starts[shift]
            work = (wall if wall > start else start) - offsets[shift] + minutes
            if least < work < total:
                shift = by_work[work >> _STEP_BITS]
                while worked[shift] < work:
                    shift += 1
                return work + offsets[shift]
        return beyond(wall, minutes)

    return add


def _lookups(table: ShiftTable, backward: bool) -> tuple[Sequence[int], ...]:
    """The shifts, and the first shift to reach each step of wall time and of work."""
    starts, ends = (~table.ends[::-1], ~table.starts[::-1]) if backward else (table.starts, table.ends)
    worked = np.cumsum(ends - starts)
    by_wall = ends.searchsorted(np.arange(ends[0], ends[-1], 1 << _STEP_BITS))
    by_work = worked.searchsorted(np.arange(0, worked[-1], 1 << _STEP_BITS))
    columns = (starts, ends, worked, ends - worked, by_wall, by_work)
    return tuple(array("q", column.tobytes()) for column in columns)
