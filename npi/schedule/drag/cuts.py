"""Cut the longest pole, recompute, and repeat."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from npi.model.plan.worktime import Ints
from npi.schedule.batch.trials import Trials
from npi.schedule.network.network import Role

_TRIED_AT_ONCE = 16
_MAX_WIDENINGS = 8


class Cut(NamedTuple):
    tasks: Ints
    """One pole, or parallel poles that gain little unless cut together."""
    gain: int
    after: Trials

    @property
    def merit(self) -> float:
        return self.gain / len(self.tasks)


def successive_cuts(trials: Trials, shortened: Ints) -> Iterator[Cut]:
    """Each time, the cut that gains most for each task in it. A task is cut once, to `shortened`."""
    while True:
        options = [*_best_single(trials, shortened), *_parallel_sets(trials, shortened)]
        best = max(options, key=lambda cut: cut.merit, default=None)
        if best is None or best.gain <= 0:
            return
        yield best
        trials = best.after


def _cut(trials: Trials, tasks: Ints, shortened: Ints) -> Cut:
    durations = trials.durations.copy()
    durations[tasks] = shortened[tasks]
    after = Trials(trials.runs, durations, trials.goal)
    was, now = trials.runs.minutes(np.array([trials.finish_wall, after.finish_wall]))
    return Cut(tasks, int(was - now), after)


def _best_single(trials: Trials, shortened: Ints) -> list[Cut]:
    """Longest first, until no shorter task could gain more."""
    saved, tasks = trials.durations - shortened, trials.supporting_tasks
    tasks = tasks[np.argsort(-saved[tasks], kind="stable")]
    best, best_gain, first, size = tasks[:0], 0, 0, _TRIED_AT_ONCE
    while first < len(tasks) and saved[tasks[first]] > best_gain:
        tried = tasks[first : first + size, None]
        gains = trials.gains(list(tried), shortened)
        if gains.max() > best_gain:
            best, best_gain = tried[gains.argmax()], gains.max()
        first, size = first + size, size * 2
    return [_cut(trials, best, shortened)] if best.size else []


def _parallel_sets(trials: Trials, shortened: Ints) -> Iterator[Cut]:
    """Cuts across all driving chains, then across those that take over, until the goal gains in full."""
    saved, tasks, after = trials.durations - shortened, np.empty(0, dtype=np.int64), trials
    for _ in range(_MAX_WIDENINGS):
        if not (across := _across_driving_chains(after, after.durations - shortened)):
            return
        tasks = np.union1d(tasks, across)
        yield (cut := _cut(trials, tasks, shortened))
        if cut.gain >= saved[tasks].min():
            return
        after = cut.after


def _across_driving_chains(trials: Trials, saved: Ints) -> list[int]:
    """A task on every driving chain, chosen so that the least of their savings is as great as it can be."""
    drivers = _driving_graph(trials)
    edges, nodes = trials.runs.layout.edges, trials.runs.network.nodes
    # A task's length counts only on a chain that enters at its start and leaves at its finish.
    by_finish = edges.to_finish & (nodes.task[edges.source] != edges.target)  # not by its own people's parts
    saving = {node: 0 if by_finish[into].any() else int(saved[node]) for node, into in drivers.items()}
    leads = {
        node: list(zip(edges.source[into].tolist(), edges.from_finish[into].tolist(), strict=True))
        for node, into in drivers.items()
    }
    # By node: the saving that can be had on every chain that leads to its start.
    assured: dict[int, int] = {}

    def least(ends: list[tuple[int, bool]]) -> int:
        savings = (max(assured[node], saving[node] if at_finish else 0) for node, at_finish in ends)
        return min(savings, default=0)

    for node in sorted(drivers, key=nodes.level.__getitem__):
        assured[node] = least(leads[node])
    waiting = [(node, True) for node in trials.ends]
    if not (threshold := least(waiting)):
        return []
    across, passed = set[int](), set[int]()
    for node, at_finish in waiting:
        if at_finish and saving[node] >= threshold:
            across.add(node)
        elif node not in passed:
            passed.add(node)
            waiting += leads[node]
    return sorted(across)


def _driving_graph(trials: Trials) -> dict[int, list[int]]:
    """Each node from which driving edges lead to the goal, with the edges that drive it."""
    source, role = trials.runs.layout.edges.source, trials.runs.network.nodes.role
    drivers: dict[int, list[int]] = {}
    waiting = list(trials.ends)
    for node in waiting:
        if node not in drivers:
            # A summary starts earlier as soon as any one of its first tasks does.
            drivers[node] = trials.drivers(node)[: 1 if role[node] == Role.FIRST_START else None]
            waiting += source[drivers[node]].tolist()
    return drivers
