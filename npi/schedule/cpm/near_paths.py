"""The critical path to a task, and the paths that would take over if it were shortened."""

from dataclasses import dataclass

import numpy as np

from npi.model.plan.worktime import BITS
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.network.network import Flags, Role


@dataclass(frozen=True)
class NearPath:
    """A task is on one path only, so a path runs from where it `leaves` another to where it `joins` one."""

    tasks: tuple[str, ...]
    float_days: float
    """How long it can slip before the target does."""
    leaves: str | None = None
    joins: str | None = None


def near_paths(schedule: Schedule, to: str | None = None, limit: int = 5) -> list[NearPath]:
    """The critical path, then the next-longest. By default they lead to the finish."""
    critical = schedule.path_to(to)
    network = schedule.network
    floats = schedule.float_days_to(to)
    taken = np.zeros(len(network.nodes.task), dtype=np.bool_)
    taken[[network.index[task_id] for task_id in critical]] = True
    paths = [NearPath(tuple(critical), 0)] if critical else []
    next_nodes = _tightest_successors(schedule, to)
    candidates = np.flatnonzero(np.isfinite(floats) & ~network.summary)
    # Of tasks with equal float, the one furthest along ends the path.
    tightest_first = np.lexsort((-network.nodes.level[candidates], floats[candidates]))
    for end in candidates[tightest_first].tolist():
        if len(paths) >= limit:
            break
        if not taken[end]:
            nodes, leaves = _back_from(schedule, end, taken)
            joins = _next_task(schedule, end, next_nodes)
            paths.append(
                NearPath(tuple(schedule.tasks[n].id for n in nodes), float(floats[end]), leaves, joins)
            )
    return paths[:limit]


def _back_from(schedule: Schedule, end: int, taken: Flags) -> tuple[list[int], str | None]:
    """Takes the tasks that drive `end`, as far back as one that is already on a path."""
    nodes, node = [], end
    while node >= 0 and not taken[node]:
        if schedule.network.nodes.role[node] == Role.WORK:
            nodes.append(node)
            taken[node] = True
        node = int(schedule.driving.main_driver[node])
    return nodes[::-1], schedule.tasks[node].id if node >= 0 else None


def _tightest_successors(schedule: Schedule, to: str | None) -> dict[int, int]:
    late = schedule.latest_for(to)
    edges, bounds = schedule.passes.late_bounds(schedule.durations, schedule.early, late, through_pins=True)
    tight = bounds >> BITS == late.finish[edges.source] >> BITS
    return dict(zip(edges.source[tight].tolist(), edges.target[tight].tolist(), strict=True))


def _next_task(schedule: Schedule, node: int, successors: dict[int, int]) -> str | None:
    while (node := successors.get(node, -1)) >= 0:
        if schedule.network.nodes.role[node] == Role.WORK:
            return schedule.tasks[node].id
    return None
