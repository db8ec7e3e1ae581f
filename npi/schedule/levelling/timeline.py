"""The servers that are still free while tasks are placed one by one."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from npi.model.plan.staffing import PROJECT_CALENDAR
from npi.model.plan.worktime import BITS, GAP, NEVER, Ints, WorkTime

Convert = Callable[[int, int, int], int]
"""Takes a tick, its calendar's number and another's; gives the same instant on the other."""

_LENGTH_BITS = 5
"""Tasks whose lengths agree in this many leading bits share what is known of where they do not fit."""


class PackedCounts:
    """Each pool has a lane of bits. Adding a need to `taken` sets a bit of `overflow` if it does not fit."""

    def __init__(self, pools: int, limit: int) -> None:
        self._lane = limit.bit_length() + 1
        self._full = (1 << limit.bit_length()) - 1
        self.width = max(1, pools) * self._lane
        self.overflow = self.packed([self._full + 1] * pools)

    def packed(self, counts: Iterable[int]) -> int:
        return sum(count << (pool * self._lane) for pool, count in enumerate(counts))

    def taken(self, free: Iterable[int]) -> int:
        return self.packed(max(0, self._full - count) for count in free)


class Claim(NamedTuple):
    need: int
    """Packed by `PackedCounts`."""
    length: int
    calendar: int


class Free(NamedTuple):
    """A row of servers by pool, from each tick of the program's calendar to the next."""

    ticks: Ints
    servers: Ints


def converter(calendars: tuple[WorkTime, ...]) -> Convert:
    @lru_cache(maxsize=1 << 18)
    def convert(tick: int, source: int, target: int) -> int:
        return tick if source == target else calendars[target].tick(calendars[source].wall(tick))

    return convert


def finish_of(start: int, length: int) -> int:
    return (start & ~GAP) + (length << BITS) if length else start


class Timeline:
    """A step function of `PackedCounts.taken` values. Its methods take ticks of the task's own calendar."""

    def __init__(self, ticks: list[int], taken: list[int], overflow: int, convert: Convert) -> None:
        self._ticks, self._taken = [*ticks, NEVER], list(taken)
        self._overflow, self._convert = overflow, convert
        self._closed: dict[Claim, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        """By claim: where each stretch of starts that are known to have no room begins, and where it ends."""

    def earliest(self, claim: Claim, start: int) -> int:
        """The first start from then on with room throughout; NEVER if there is none."""
        need, length, calendar = claim
        spare_bits = max(0, length.bit_length() - _LENGTH_BITS)
        alike = Claim(need, length >> spare_bits << spare_bits, calendar)
        while start < NEVER:
            opening = self._next_opening(alike, start)
            if opening == NEVER or (start := self._scan(claim, opening, opening + 1)) == opening:
                return opening
        return NEVER

    def take(self, claim: Claim, start: int) -> None:
        first, last = map(self._cut, self._span(claim, start))
        self._taken[first:last] = [taken + claim.need for taken in self._taken[first:last]]

    def give_back(self, claim: Claim, start: int) -> None:
        self.take(claim._replace(need=-claim.need), start)
        self._closed.clear()

    def _next_opening(self, claim: Claim, ready: int) -> int:
        """Room only shrinks, so the starts that were closed to a claim stay closed.

        Remembering them keeps a long queue of tasks from each walking the whole timeline.
        """
        sinces, untils = self._closed[claim]
        first = last = bisect_left(untils, ready)
        start = ready
        while last < len(sinces) and (start := self._scan(claim, start, sinces[last])) >= sinces[last]:
            start, last = max(start, untils[last]), last + 1
        if last == len(sinces):
            start = self._scan(claim, start, NEVER)
        if start > ready:
            sinces[first:last], untils[first:last] = [min([ready, *sinces[first:last]])], [start]
        return start

    def _scan(self, claim: Claim, start: int, limit: int) -> int:
        """The first start with room, or else a start from `limit` on before which there is none."""
        ticks, taken, overflow, need = self._ticks, self._taken, self._overflow, claim.need
        final, step = len(taken), 0
        # Such a task does not work in the program's breaks, so room that lasts only for a break is of no use.
        rests = claim.calendar == PROJECT_CALENDAR
        while start < limit:
            begin, end = self._span(claim, start)
            step = bisect_right(ticks, begin, step) - 1
            while not (taken[step] + need) & overflow:
                step += 1
                if ticks[step] >= end:
                    return start
            while step < final and (
                (taken[step] + need) & overflow or (rests and ticks[step + 1] <= ticks[step] | GAP)
            ):
                step += 1
            if step == final:
                return NEVER
            start = self._convert(ticks[step], PROJECT_CALENDAR, claim.calendar) | GAP
        return start

    def _span(self, claim: Claim, start: int) -> tuple[int, int]:
        finish, calendar = finish_of(start, claim.length), claim.calendar
        if calendar == PROJECT_CALENDAR:
            return start, finish
        convert = self._convert
        return convert(start, calendar, PROJECT_CALENDAR), convert(finish, calendar, PROJECT_CALENDAR)

    def _cut(self, tick: int) -> int:
        step = bisect_left(self._ticks, tick)
        if self._ticks[step] != tick:
            self._ticks.insert(step, tick)
            self._taken.insert(step, self._taken[step - 1])
        return step
