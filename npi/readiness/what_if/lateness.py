"""A node that starts as planned and takes more or less time."""

from bisect import bisect_left

import numpy as np

from npi.model.plan.duration import ZERO, Duration
from npi.model.plan.tasks import Constraint, Task
from npi.model.plan.worktime import NEVER, wall_time
from npi.schedule.cpm.schedule import Schedule


def delayed(schedule: Schedule, number: int, delay: Duration) -> Task:
    """That node, starting as it does now and finishing that much later."""
    per_day = schedule.network.plan.minutes_per_day
    worktime, finish = schedule.network.calendar_of(number), int(schedule.dates.early_finish[number])
    elapsed = schedule.network.is_elapsed(number)
    extra = delay.minutes(per_day)
    if elapsed != delay.elapsed:
        later = finish + extra if delay.elapsed else schedule.calendar.after_work(finish, extra)
        extra = max(0, int(worktime.work_between(finish, later)))
    return _lengthened(schedule, number, extra)


def with_time_left(schedule: Schedule, number: int, length: Duration) -> Task:
    """That node, with that much work left to do."""
    network, start = schedule.network, int(schedule.early_walls.start[number])
    left = length.minutes(network.plan.minutes_per_day)
    if network.is_elapsed(number) != length.elapsed:
        ends = start + left if length.elapsed else schedule.calendar.after_work(start, left)
        left = max(0, int(network.calendar_of(number).work_between(start, ends)))
    return _lengthened(schedule, number, left - int(schedule.durations[number]))


def _lengthened(schedule: Schedule, number: int, extra: int) -> Task:
    """`extra` is in minutes of the node's own calendar, and may be negative."""
    task, per_day = schedule.tasks[number], schedule.network.plan.minutes_per_day
    worktime, finish = schedule.network.calendar_of(number), int(schedule.dates.early_finish[number])
    elapsed = schedule.network.is_elapsed(number)
    if task.awaits_promise:
        later = wall_time(worktime.after_work(finish, extra)).date()
        return task.model_copy(update={"promised": later}) if extra > 0 else task
    # A stated length runs from the day that it was stated.
    left = int(schedule.durations[number] + schedule.network.counted[number]) + extra
    estimate = (task.estimate or ZERO).minutes(per_day) + extra if task.is_task else left
    changes: dict[str, object] = {"estimate": Duration.of_minutes(max(0, estimate), per_day, elapsed)}
    if task.actual_start or task.remaining or task.percent_complete or task.manual:
        changes["remaining"] = Duration.of_minutes(left, per_day, elapsed)
        changes["splits"] = ()  # `left` holds them
    if extra > 0 and _would_start_sooner(schedule, number, extra):
        ends = wall_time(worktime.after_work(finish, extra))
        changes["constraint"] = Constraint(type="finish_no_earlier_than", date=ends)
        if (pin := task.constraint) and pin.type in ("must_finish_on", "finish_no_later_than"):
            changes["deadline"] = task.deadline or pin.date  # so that the missed pin still shows
    return task.model_copy(update=changes)


def finish_float_days(schedule: Schedule, node: str, goal: str | None) -> float | None:
    """How late the node can finish before the goal moves. None if the goal does not wait for its finish.

    Ordinary float is less where a link leaves the node's start, which a late finish does not move.
    """
    number, per_day = schedule.position(node), schedule.network.plan.minutes_per_day
    finish = int(schedule.dates.early_finish[number])
    target = slice(len(schedule.tasks)) if goal is None else schedule.position(goal)
    planned = schedule.network.walls(schedule.early.finish)[target].max()

    def moves_goal(minutes: int) -> bool:
        later = schedule.calendar.after_work(finish, minutes)
        durations = schedule.durations.copy()
        durations[number] += max(0, int(schedule.network.calendar_of(number).work_between(finish, later)))
        early = schedule.passes.forward(durations, floors=schedule.early.start)
        return bool(
            schedule.calendar.work_between(planned, schedule.network.walls(early.finish)[target].max()) > 0
        )

    ordinary = float(schedule.float_days_to(goal)[number])
    if np.isinf(ordinary):
        return None
    least = max(0, round(ordinary * per_day))
    if moves_goal(least + 1):
        return ordinary
    # Twice the plan's length leaves room for leads.
    lateness = range(least + 2 * round(schedule.duration_days * per_day) + per_day)
    if not moves_goal(lateness[-1]):
        return None
    return (bisect_left(lateness, True, lo=least + 1, key=moves_goal) - 1) / per_day


def _would_start_sooner(schedule: Schedule, number: int, extra: int) -> bool:
    """Work that is placed by its finish starts sooner when its estimate grows."""
    edges, nodes = schedule.network.edges, schedule.network.nodes
    if not (edges.to_finish[edges.target == number].any() or nodes.finish_floor[number] > -NEVER):
        return False
    durations = schedule.durations.copy()
    durations[number] += extra
    return bool(schedule.passes.forward(durations).start[number] < schedule.early.start[number])
