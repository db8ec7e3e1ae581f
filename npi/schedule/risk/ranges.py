"""The best and worst case of the work that is left, and drawing durations between them.

A draw is a normal score, part of which all tasks of a run share: that is the correlation. The score is then
looked up in a table of the distribution's quantiles, which is several times faster than drawing from it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from npi.model.diagnostics import Diagnostic
from npi.model.formatting import truncated_list
from npi.model.plan.duration import Duration
from npi.model.plan.staffing import ELAPSED_CALENDAR
from npi.model.plan.tasks import Task
from npi.model.plan.worktime import BITS, NEVER, Ints
from npi.model.program.buffer import Distribution, RiskSettings
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.network.network import Flags, Network, Role

Shares = NDArray[np.float32]

_SCORES = np.linspace(-6.25, 6.25, 2501)
"""Wide enough for the sum of the shared and the own part, each of which stays within 4.4."""
_SHAPES = 1000
_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class Ranges:
    """Minutes of remaining work, by node."""

    best: Ints
    likely: Ints
    worst: Ints
    assumed: Flags
    """It has work left and states no range, so it took the default."""
    warnings: tuple[Diagnostic, ...]


def remaining_ranges(schedule: Schedule, settings: RiskSettings) -> Ranges:
    """A started task's range shrinks with the share of it that is left."""
    network, likely = schedule.network, schedule.durations
    assumed = (likely > 0) & ~network.nodes.done & (network.nodes.role == Role.WORK)
    best, worst = (
        np.where(assumed, np.rint(likely * percent / 100).astype(np.int64), likely)
        for percent in (settings.best_percent, settings.worst_percent)
    )
    ranged = [n for n, task in enumerate(network.tasks) if task.range and not network.nodes.done[n]]
    on_summaries = [n for n in ranged if network.summary[n]]
    detail = [n for n in ranged if not network.summary[n]]
    elapsed, per_day = network.nodes.calendar == ELAPSED_CALENDAR, network.plan.minutes_per_day
    stated = [_stated(network.tasks[n], int(likely[n]), bool(elapsed[n]), per_day) for n in detail]
    best[detail], worst[detail] = np.array(stated, dtype=np.int64).reshape(-1, 2).T
    assumed[detail] = False
    misfits = np.flatnonzero((best > likely) | (worst < likely)).tolist()
    warnings = (
        *_warning(schedule, on_summaries, "A summary's range is not used", "Put ranges on its tasks."),
        *_warning(schedule, misfits, "The estimate lies outside the range, which was widened", "Update it."),
    )
    return Ranges(np.minimum(best, likely), likely, np.maximum(worst, likely), assumed, warnings)


def outlasted(network: Network, ranges: Ranges, among: Sequence[int]) -> Flags:
    """By node: whatever waits for it also waits for one of those whose best case ends after its worst.

    It can then set no date in any run, and need not be drawn.
    """
    nodes, free = network.nodes, np.zeros(len(network.nodes.task), dtype=np.bool_)
    if not among:
        return free
    edges = network.edges.where(network.edges.pushes)
    free[among] = True
    free[edges.target] = False
    free &= ~network.pinned & (nodes.finish_floor == -NEVER) & ~nodes.done
    edges = edges.where(free[edges.source])
    calendar, start = nodes.calendar[edges.source], nodes.start_floor[edges.source] >> BITS
    plain = edges.from_finish & ~edges.to_finish & (edges.lag == 0) & (edges.share == 0)
    plain &= (calendar == edges.lag_calendar) & (calendar == nodes.calendar[edges.target])
    plain &= ~network.pinned[edges.target] & (nodes.role[edges.target] != Role.FIRST_START)
    soonest = np.full(len(free), -NEVER)
    np.maximum.at(soonest, edges.target[plain], (start + ranges.best[edges.source])[plain])
    found = np.zeros_like(free)
    found[edges.source] = True
    found[edges.source[~plain | (start + ranges.worst[edges.source] >= soonest[edges.target])]] = False
    return found


def _stated(task: Task, remaining: int, elapsed: bool, minutes_per_day: int) -> list[int]:
    def minutes(length: Duration) -> float:
        """A day of the range counts as a day of the task, whether either is elapsed or not."""
        days = length.minutes(minutes_per_day) / (1440 if length.elapsed else minutes_per_day)
        if length.unit in ("m", "h"):
            return length.minutes()
        return days * (1440 if elapsed else minutes_per_day)

    estimate = minutes(task.estimate) if task.estimate else 0
    left = remaining / estimate if estimate else 1
    return sorted(round(minutes(end) * left) for end in task.range or ())


def _warning(schedule: Schedule, tasks: list[int], message: str, remedy: str) -> list[Diagnostic]:
    names = truncated_list([f'"{schedule.tasks[n].id}"' for n in tasks])
    return [Diagnostic("range", f"{message}: {names}", remedy, severity="warning")] if tasks else []


class Sampler:
    """The arrays given and returned are by row, in any order."""

    def __init__(
        self, best: Ints, likely: Ints, worst: Ints, distribution: Distribution, correlation: float, seed: int
    ) -> None:
        self._random = np.random.default_rng(seed)
        self._best, self._width = best[:, None], (worst - best).astype(np.float32)[:, None]
        peaks = np.rint((likely - best) / np.maximum(worst - best, 1) * _SHAPES) / _SHAPES
        shapes, shape = np.unique(peaks, return_inverse=True)
        chances = np.array([NormalDist().cdf(score) for score in _SCORES])
        self._table = np.array([_quantiles(distribution, peak, chances) for peak in shapes], dtype=np.float32)
        self._centre = (shape * len(_SCORES) + len(_SCORES) // 2).astype(np.int32)[:, None]
        scores = np.interp((np.arange(1 << 16) + 0.5) / (1 << 16), chances, _SCORES) / np.diff(_SCORES)[0]
        self._shared, self._own = (
            np.rint(scores * weight**0.5).astype(np.int32) for weight in (correlation, 1 - correlation)
        )

    def draw(self, durations: Ints, shares: Shares) -> None:
        """Fills both, by row and run: minutes, and how far from the best case to the worst they lie."""
        count, runs = durations.shape
        shared = self._shared.take(self._sixteen_bits(1, runs))
        for first in range(0, count, _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            places = self._own.take(self._sixteen_bits(*durations[rows].shape))
            places += shared
            places += self._centre[rows]
            shares[rows] = drawn = self._table.take(places)
            drawn *= self._width[rows]
            durations[rows] = np.rint(drawn, out=drawn)
            durations[rows] += self._best[rows]

    def _sixteen_bits(self, rows: int, runs: int) -> NDArray[np.uint16]:
        words: NDArray[np.uint64] = np.asarray(self._random.bit_generator.random_raw(rows * runs // 4 + 1))
        return words.astype("<u8", copy=False).view("<u2")[: rows * runs].reshape(rows, runs)


def _quantiles(distribution: Distribution, peak: float, chances: NDArray[np.float64]) -> NDArray[np.float64]:
    """On the range from 0 to 1, with the most likely value at `peak`."""
    if distribution == "triangular":
        return np.where(chances < peak, np.sqrt(chances * peak), 1 - np.sqrt((1 - chances) * (1 - peak)))
    edges = np.linspace(0, 1, 2001)
    middles = (edges[1:] + edges[:-1]) / 2
    below = np.append(0, np.cumsum(middles ** (4 * peak) * (1 - middles) ** (4 * (1 - peak))))
    return np.interp(chances, below / below[-1], edges)
