"""Drawing a program's risks in simulated runs, and what retiring each one would gain.

Whether a risk strikes in a run depends only on the seed, the risk's id and the run's number. So adding or
retiring one changes no other draw, and a run can be repeated without it (common random numbers).
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from npi.model.plan.staffing import ELAPSED_CALENDAR
from npi.model.plan.worktime import NEVER, Ints, wall_minutes
from npi.model.registers.risks import Risk
from npi.schedule.batch.forward import Bits, Delays, Runs
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.network.network import Flags

_RISKS_AT_ONCE, _RUNS_RANKED_AT_ONCE = 32, 1024
"""Few enough to stay in the processor's cache."""


class PlacedRisks(NamedTuple):
    risks: tuple[Risk, ...]
    nodes: Ints
    minutes: Ints
    """Each impact on its node's own calendar."""


def placed_risks(schedule: Schedule, risks: Iterable[Risk]) -> PlacedRisks:
    """Those that are drawn: open, and on an active task that has not been reported as finished."""
    network = schedule.network
    named = [risk for risk in risks if risk.state == "open" and risk.task in network.index]
    nodes = np.array([network.index[risk.task] for risk in named], dtype=np.int64)
    if (on_summary := network.summary[nodes]).any():
        nodes[on_summary] = _last_tasks(schedule)[nodes[on_summary]]
    drawn = (nodes >= 0) & ~network.finished[nodes]
    placed, nodes = tuple(compress(named, drawn.tolist())), nodes[drawn]
    per_day = network.plan.minutes_per_day
    minutes = np.array([risk.impact.minutes(per_day) for risk in placed], dtype=np.int64)
    elapsed = np.array([risk.impact.elapsed for risk in placed], dtype=np.bool_)
    for n in np.flatnonzero((elapsed != (network.nodes.calendar[nodes] == ELAPSED_CALENDAR)) & (minutes > 0)):
        minutes[n] = _on_own_calendar(schedule, int(nodes[n]), int(minutes[n]))
    return PlacedRisks(placed, nodes, minutes)


def _last_tasks(schedule: Schedule) -> Ints:
    """By summary: its unfinished task that ends last, or -1."""
    network = schedule.network
    details = np.flatnonzero(~network.summary & ~network.finished)
    order = np.lexsort((network.nodes.level[details], schedule.early_walls.finish[details]))
    latest = np.full(len(network.tasks), -1)
    latest[details[order]] = np.arange(len(details))
    for children in network.children_by_level:
        np.maximum.at(latest, network.parent[children], latest[children])
    last: Ints = np.append(details[order], -1)[latest]
    return last


def _on_own_calendar(schedule: Schedule, node: int, minutes: int) -> int:
    """Between working and elapsed time, it is measured from the task's forecast finish."""
    network = schedule.network
    finish, office = wall_minutes(schedule.finish_of(network.tasks[node].id)), network.office_calendar(node)
    if not network.is_elapsed(node):
        return int(office.work_between(finish, finish + minutes))
    return office.after_work(finish, minutes) - finish


class RiskSampler:
    """Adds the risks that strike to a batch of runs. Arrays of strikes are by risk and run."""

    def __init__(self, schedule: Schedule, passes: Runs, placed: PlacedRisks, seed: int) -> None:
        self._passes, network = passes, schedule.network
        risks, self._nodes, self._minutes = placed
        self._rows = passes.layout.row[self._nodes]
        self._keys = np.array([_key(seed, each.id) for each in risks], dtype=np.uint32)[:, None]
        self._below = np.rint(np.array([each.probability for each in risks]) * 2**31).astype(np.uint32)[
            :, None
        ]
        # A milestone has no length to add to, and a date of its own would absorb one.
        has_no_work = [network.tasks[node].kind != "task" for node in self._nodes.tolist()]
        self._delays_it = (schedule.durations[self._nodes] == 0) | np.array(has_no_work, dtype=np.bool_)
        self._delayed_rows = np.unique(self._rows[self._delays_it])
        self._delay_at = np.searchsorted(self._delayed_rows, self._rows)
        self._without: dict[int, list[tuple[Ints, Ints]]] = defaultdict(list)

    def strikes(self, first: int, runs: int) -> Flags:
        """A 32-bit integer hash of the risk's key and the run's number stands in for a random number."""
        counter = np.arange(first, first + runs, dtype=np.uint32) * np.uint32(0x9E3779B9)
        strikes = np.empty((len(self._keys), runs), dtype=np.bool_)
        for start in range(0, len(strikes), _RISKS_AT_ONCE):
            rows = slice(start, start + _RISKS_AT_ONCE)
            mixed = self._keys[rows] + counter
            for shift, factor in ((16, 0x7FEB352D), (15, 0x846CA68B)):
                mixed ^= mixed >> shift
                mixed *= np.uint32(factor)
            mixed >>= 1  # so that a probability of 1 fits in 32 bits
            np.less(mixed, self._below[rows], out=strikes[rows])
        return strikes

    def add(self, strikes: Flags, durations: Ints) -> Delays:
        """Lengthens `durations` in place, and returns the delays of milestones."""
        delays = np.zeros((len(self._delayed_rows), durations.shape[1]), dtype=np.int64)
        _add(delays, self._delay_at, self._minutes, strikes, np.flatnonzero(self._delays_it))
        _add(durations, self._rows, self._minutes, strikes, np.flatnonzero(~self._delays_it))
        return Delays(self._delayed_rows, delays)

    def rerun_without_each(
        self, first: int, strikes: Flags, chained: Bits, durations: Ints, delays: Delays, goal: int | None
    ) -> None:
        """Repeats a run once for each risk that struck in it, on a task that could have set its date."""
        drove = np.unpackbits(chained[self._rows], axis=1, count=strikes.shape[1]).astype(np.bool_)
        all_runs, all_risks = np.nonzero((strikes & (drove | self._acts_off_the_chain()[:, None])).T)
        size = min(self._passes.at_once, _RUNS_RANKED_AT_ONCE)
        walls = np.empty(len(all_runs), dtype=np.int64)
        for start in range(0, len(all_runs), size):
            risks, runs = all_risks[start : start + size], all_runs[start : start + size]
            lengths, waits = durations.take(runs, axis=1), delays.minutes.take(runs, axis=1)
            delayed, columns = self._delays_it[risks], np.arange(len(runs))
            lengths[self._rows[risks[~delayed]], columns[~delayed]] -= self._minutes[risks[~delayed]]
            waits[self._delay_at[risks[delayed]], columns[delayed]] -= self._minutes[risks[delayed]]
            ran = self._passes.forward(lengths, delays=Delays(delays.rows, waits))
            walls[start : start + size] = self._passes.finish_of(ran, goal)
        for number in np.unique(all_risks).tolist():
            own = all_risks == number
            self._without[number].append((first + all_runs[own], walls[own]))

    def walls_without(self, number: int, walls: Ints) -> Ints:
        """The goal's date in each run, had that risk been retired."""
        changed = walls.copy()
        for runs, instead in self._without.get(number, ()):
            changed[runs] = instead
        return changed

    def _acts_off_the_chain(self) -> Flags:
        """By risk: a shorter task starts later, or changes a lag, so another chain may then drive."""
        network, edges, nodes = self._passes.network, self._passes.layout.edges, self._nodes
        if (edges.share < 0).any() or self._passes.lagging_summaries.size:
            return np.ones(len(nodes), dtype=np.bool_)
        tied_at_finish = np.isin(nodes, edges.target[edges.to_finish]) | network.pinned[nodes]
        tied_at_finish |= network.nodes.finish_floor[nodes] > -NEVER
        start_is_read = np.isin(nodes, edges.source[~edges.from_finish])
        acts: Flags = (tied_at_finish & start_is_read) | np.isin(
            nodes, network.nodes.task[edges.source[edges.share > 0]]
        )
        return acts


def _add(target: Ints, rows: Ints, minutes: Ints, strikes: Flags, risks: Ints) -> None:
    """Sums each row's risks in the narrowest integers that hold them: all first risks, then all second."""
    if not risks.size:
        return
    risks = risks[np.argsort(rows[risks], kind="stable")]
    own_rows, first, count = np.unique(rows[risks], return_index=True, return_counts=True)
    narrow = np.min_scalar_type(-1 - np.add.reduceat(minutes[risks], first).max())
    impacts, most_first = minutes.astype(narrow)[:, None], np.argsort(-count)
    first, sums = first[most_first], np.zeros((len(own_rows), strikes.shape[1]), dtype=narrow)
    for rank in range(count.max()):
        chosen = risks[first[: np.count_nonzero(count > rank)] + rank]
        sums[: len(chosen)] += strikes[chosen] * impacts[chosen]
    for start in range(0, len(sums), _RISKS_AT_ONCE):
        block = slice(start, start + _RISKS_AT_ONCE)
        target[own_rows[most_first[block]]] += sums[block]


@lru_cache(maxsize=4096)
def _key(seed: int, risk_id: str) -> int:
    return int.from_bytes(hashlib.blake2b(f"{seed} {risk_id}".encode(), digest_size=4).digest())
