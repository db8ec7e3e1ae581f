"""Drag: how far a date comes in if one task's remaining duration falls to zero."""

import numpy as np

from npi.model.plan.worktime import NEVER, Ints
from npi.schedule.batch.forward import Runs
from npi.schedule.batch.trials import Trials
from npi.schedule.cpm.schedule import Days, Schedule
from npi.schedule.drag.longest_paths import drag_by_longest_paths, is_additive
from npi.schedule.network.network import Role
from npi.schedule.progress import Progress


def drag_days(schedule: Schedule, to: str | None = None, progress: Progress | None = None) -> Days:
    """By task, in working days, to that node or else the finish. It equals a recomputation, so a task that
    is held by its finish and holds another by its start can have negative drag."""
    network, goal = schedule.network, None if to is None else schedule.position(to)
    minutes = np.zeros(len(network.tasks), dtype=np.int64)
    open_tasks = np.flatnonzero(((schedule.durations > 0) & ~network.nodes.done)[: len(minutes)])
    if not open_tasks.size:
        return np.zeros(len(minutes))
    if goal is not None and network.as_late_as_possible.size:
        minutes[open_tasks] = _rescheduled(schedule, open_tasks, goal, progress)
    elif is_additive(network):
        minutes[open_tasks] = drag_by_longest_paths(schedule, goal)[open_tasks]
    else:
        trials = Trials(Runs(network), schedule.durations, goal)
        tried = np.union1d(trials.supporting_tasks, np.intersect1d(open_tasks, _may_delay(schedule, to)))
        minutes[tried] = trials.gains(list(tried[:, None]), np.zeros_like(schedule.durations), progress)
    return minutes / network.plan.minutes_per_day


def _may_delay(schedule: Schedule, to: str | None) -> Ints:
    """The tasks that might put the goal back by being shorter. One that is held by its finish starts later
    by at most its duration, which is harmless if it has more float than that."""
    nodes, edges = schedule.network.nodes, schedule.network.edges.where(schedule.network.edges.pushes)
    held = np.union1d(edges.target[edges.to_finish], np.flatnonzero(nodes.finish_floor > -NEVER))
    held = held[nodes.role[held] == Role.WORK]
    if (edges.binds | nodes.done[edges.source]).all():  # otherwise float overlooks some links
        slack = schedule.float_days_to(to)
        held = held[slack[held] * schedule.network.plan.minutes_per_day <= schedule.durations[held] + 1]
    pinned = np.flatnonzero(nodes.finish_ceiling < NEVER)
    return np.concatenate([held, pinned, nodes.task[edges.source[edges.share < 0]]])


def _rescheduled(schedule: Schedule, tasks: Ints, goal: int, progress: Progress | None) -> list[int]:
    """Work that is as late as possible moves with late dates, so each task needs both passes."""
    drag, before = [], schedule.dates.early_finish[goal]
    for done, task in enumerate(tasks.tolist(), start=1):
        durations = schedule.durations.copy()
        durations[task] = 0
        after = Schedule(schedule.passes, durations).dates.early_finish[goal]
        drag.append(int(schedule.calendar.work_between(after, before)))
        if progress:
            progress(done, len(tasks))
    return drag
