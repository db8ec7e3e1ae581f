"""Many runs of one schedule, each with durations drawn from the tasks' ranges and the open risks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np
from numpy.typing import NDArray

from npi.model.diagnostics import Diagnostic, InputError
from npi.model.plan.worktime import NEVER, Ints, wall_minutes, wall_time
from npi.model.program.buffer import RiskSettings
from npi.model.registers.risks import Risk
from npi.schedule.batch.forward import Bits, Pass, Runs
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.network.network import Network
from npi.schedule.progress import Progress
from npi.schedule.risk.ranges import Ranges, Sampler, Shares, outlasted, remaining_ranges
from npi.schedule.risk.register import RiskSampler, placed_risks

Floats = NDArray[np.float64]

DEFAULT_RUNS, MAX_RUNS = 1000, 1_000_000


@dataclass(frozen=True)
class Spread:
    """When one thing finished, in every run."""

    schedule: Schedule
    walls: Ints
    """In order."""

    def chance_by(self, moment: date) -> float:
        """A bare date lasts all day, so a soak that ends that evening meets it."""
        limit = wall_minutes(moment) + (0 if isinstance(moment, datetime) else 1440)
        return float((self.walls <= limit).mean())

    def by_day(self) -> dict[date, int]:
        """How many runs finished on each day."""
        days, runs = np.unique(self.walls // 1440, return_counts=True)
        return {wall_time(day * 1440).date(): int(count) for day, count in zip(days, runs, strict=True)}

    def date(self, percent: float) -> datetime:
        """The first time by which that percentage of the runs had finished."""
        return wall_time(np.percentile(self.walls, percent, method="inverted_cdf").astype(np.int64))

    def days(self, percent: float) -> float:
        """The same, in working days from the plan's start."""
        return self.schedule.days_between(self.schedule.start, self.date(percent))


@dataclass(frozen=True)
class RiskGain:
    """Working days by which the goal would come in if that risk alone were retired."""

    risk: Risk
    p80_days: float
    mean_days: float


@dataclass(frozen=True)
class Simulation:
    """The result of a Monte Carlo simulation. Arrays are by task, and concern the goal."""

    runs: int
    seed: int
    settings: RiskSettings
    ranges: Ranges
    spreads: Mapping[str | None, Spread]
    """For the goal and each watched node. None is the plan's finish."""
    criticality: Floats
    """The share of runs in which it lay on a driving chain. A summary does if one of its tasks does."""
    sensitivity: Floats
    """The correlation of its duration with the date; 0 if it was never critical."""
    over_supply: float = 0
    """With server links: the share of runs in which a task kept servers past the time that they must go."""
    risks: tuple[Risk, ...] = ()
    """Those that were drawn."""
    ranking: tuple[RiskGain, ...] | None = None
    """If it was asked for: the same risks, the greatest gain first."""


def simulate(
    schedule: Schedule,
    settings: RiskSettings,
    *,
    runs: int = DEFAULT_RUNS,
    seed: int = 0,
    goal: str | None = None,
    watched: Sequence[str | None] = (),
    risks: Sequence[Risk] = (),
    skippable: Sequence[str] = (),
    rank: bool = False,
    progress: Progress | None = None,
) -> Simulation:
    """The same inputs always give the same answer. To `rank` the risks takes many more passes.

    `skippable` nodes are not watched and have no risk. Those of them that can set no date are not drawn.
    """
    if not 1 <= runs <= MAX_RUNS:
        raise InputError(Diagnostic("runs", f"{runs:,} runs were asked for", f"Use 1 to {MAX_RUNS:,}."))
    if seed < 0:
        raise InputError(Diagnostic("seed", f"The seed {seed} is negative", "Use 0 or more."))
    network, ranges = schedule.network, remaining_ranges(schedule, settings)
    skipped = outlasted(network, ranges, [network.index[name] for name in skippable])
    passes = Runs(network, _planned_late_starts(schedule), skipped)
    order, task_rows = passes.layout.order[: passes.layout.stepped], passes.layout.row[: len(network.tasks)]
    limits = (ranges.best[order], ranges.likely[order], ranges.worst[order])
    sampler = Sampler(*limits, settings.distribution, settings.correlation, seed)
    placed = placed_risks(schedule, risks)
    register = RiskSampler(schedule, passes, placed, seed)
    nodes = {name: None if name is None else schedule.position(name) for name in (goal, *watched)}
    walls = {name: np.empty(runs, dtype=np.int64) for name in nodes}
    critical_runs, moments = np.zeros(len(task_rows)), _Moments(len(order))
    durations, shares = np.empty((0, 0), dtype=np.int64), np.empty((0, 0), dtype=np.float32)
    over_supply = 0
    for first in range(0, runs, passes.at_once):
        size = min(passes.at_once, runs - first)
        if size != durations.shape[1]:
            durations = np.empty((len(order), size), dtype=np.int64)
            shares = np.empty((len(order), size), dtype=np.float32)
        sampler.draw(durations, shares)
        strikes = register.strikes(first, size)
        delays = register.add(strikes, durations)
        ran = passes.forward(durations, trace=True, delays=delays)
        for name, node in nodes.items():
            walls[name][first : first + size] = passes.finish_of(ran, node)
        chained = passes.on_driving_chains(ran, nodes[goal])
        critical_runs += _critical_runs(network, chained[task_rows])
        moments.add(shares, passes.minutes(walls[goal][first : first + size]))
        over_supply += _runs_over_supply(passes, ran)
        if rank:
            register.rerun_without_each(first, strikes, chained, durations, delays, nodes[goal])
        if progress:
            progress(first + size, runs)
    varies = (critical_runs > 0) & (ranges.worst > ranges.best)[: len(task_rows)]
    sensitivity = np.where(varies, moments.correlation().take(task_rows, mode="clip"), 0)
    spreads = {name: Spread(schedule, np.sort(each)) for name, each in walls.items()}
    drawn = placed.risks
    ranking = _ranking(passes, register, drawn, walls[goal]) if rank else None
    criticality = critical_runs / runs
    return Simulation(
        runs, seed, settings, ranges, spreads, criticality, sensitivity, over_supply / runs, drawn, ranking
    )


def _ranking(passes: Runs, register: RiskSampler, risks: Sequence[Risk], walls: Ints) -> tuple[RiskGain, ...]:
    def p80_and_mean(each: Ints) -> Floats:
        days = passes.minutes(each) / passes.network.plan.minutes_per_day
        return np.array([np.percentile(days, 80, method="inverted_cdf"), days.mean()])

    with_all = p80_and_mean(walls)
    gains = [
        RiskGain(risk, *(with_all - p80_and_mean(register.walls_without(number, walls))).round(6).tolist())
        for number, risk in enumerate(risks)
    ]
    return tuple(sorted(gains, key=lambda gain: (-gain.p80_days, -gain.mean_days, gain.risk.id)))


def _runs_over_supply(passes: Runs, ran: Pass) -> int:
    if not (handovers := passes.network.handovers):
        return 0
    returns, late = handovers.returns, np.zeros(ran.finish.shape[1], dtype=np.bool_)
    for node, wall in zip(returns.source.tolist(), returns.wall.tolist(), strict=True):
        late |= passes.finish_of(ran, node) > wall
    return int(late.sum())


def _planned_late_starts(schedule: Schedule) -> Ints:
    """Work that is as late as possible starts when planned: nobody knows which run they are in."""
    floors, delayed = np.full_like(schedule.durations, -NEVER), schedule.network.as_late_as_possible
    floors[delayed] = schedule.early.start[delayed]
    return floors


def _critical_runs(network: Network, chained: Bits) -> Ints:
    chained[network.summary | network.nodes.done[: len(chained)]] = 0
    for children in network.children_by_level:
        np.bitwise_or.at(chained, network.parent[children], chained[children])
    runs: Ints = np.bitwise_count(chained).sum(axis=1, dtype=np.int64)
    return runs


class _Moments:
    """Running sums from which each row's correlation with the date follows, so that no draw is kept."""

    def __init__(self, rows: int) -> None:
        self._sum, self._squares, self._products = np.zeros((3, rows))
        self._dates: list[Ints] = []
        self._origin: int | None = None

    def add(self, shares: Shares, dates: Ints) -> None:
        if self._origin is None:
            self._origin = int(dates.mean())  # small numbers keep their precision in 32 bits
        self._dates.append(dates - self._origin)
        self._sum += np.einsum("ij->i", shares)
        self._squares += np.einsum("ij,ij->i", shares, shares)
        self._products += np.einsum("ij,j->i", shares, self._dates[-1].astype(np.float32))

    def correlation(self) -> Floats:
        dates = np.concatenate(self._dates)
        mean = self._sum / len(dates)
        scale = np.sqrt(np.maximum(self._squares / len(dates) - mean**2, 0)) * dates.std()
        covariance = self._products / len(dates) - mean * dates.mean()
        correlation: Floats = np.divide(covariance, scale, out=np.zeros_like(mean), where=scale > 0)
        return np.clip(correlation, -1, 1)
