"""What a task's progress, constraint and typed dates do to its node."""

from dataclasses import dataclass

from npi.model.plan import Task
from npi.schedule.worktime import BITS, GAP, NEVER, WorkTime


@dataclass
class Limits:
    """Floors, ceilings and caps are ticks; `typed_start` and `typed_finish` are wall times."""

    duration: int
    start_floor: int = -NEVER
    finish_floor: int = -NEVER
    start_ceiling: int = NEVER
    finish_ceiling: int = NEVER
    late_start_cap: int = NEVER
    late_finish_cap: int = NEVER
    anchored: bool = False
    """It has a date of its own, which may precede the plan's start."""
    ignores_predecessors: bool = False
    ignores_successors: bool = False
    typed_start: int | None = None
    typed_finish: int | None = None
    overrun: bool = False


@dataclass(frozen=True)
class Setting:
    worktime: WorkTime
    office: WorkTime
    """Gives a bare date its hours, also for a task in elapsed time."""
    minutes_per_day: int
    status: int | None
    pins_hold: bool

    def tick(self, wall: int) -> int:
        return int(self.worktime.ticks(wall))


def has_limits(task: Task) -> bool:
    return bool(
        task.actual_start
        or task.actual_finish
        or task.constraint
        or task.deadline
        or task.manual
        or task.percent_complete
        or task.remaining
    )


def limits_of(task: Task, estimate: int, setting: Setting) -> Limits:
    limits = Limits(estimate)
    if task.finished:
        _finished(task, limits, setting)
        return limits
    if task.deadline:
        limits.late_finish_cap = setting.tick(setting.office.as_finish(task.deadline))
    if task.manual:
        _manual(task, limits, setting)
    else:
        _constrained(task, limits, setting)
    if task.actual_start:
        _started(task, limits, setting)
    elif task.remaining or setting.status is not None:
        stated = _stated_remaining(task, limits.duration, setting)
        limits.duration = limits.duration if stated is None else stated
    return limits


def summary_limits(task: Task, setting: Setting) -> Limits:
    """A summary's own dates can delay its children or take their float, but never pin them."""
    limits = Limits(0)
    kind, date = (task.constraint.type, task.constraint.date) if task.constraint else (None, None)
    if begins := task.manual.start if task.manual else date if kind == "start_no_earlier_than" else None:
        limits.start_floor = setting.tick(setting.office.as_start(begins))
    for due in (task.deadline, date if kind == "finish_no_later_than" else None):
        if due:
            limits.late_finish_cap = min(limits.late_finish_cap, setting.tick(setting.office.as_finish(due)))
    return limits


def _finished(task: Task, limits: Limits, setting: Setting) -> None:
    limits.ignores_successors = True
    if task.actual_start:
        limits.typed_start = setting.office.as_start(task.actual_start)
    if task.actual_finish:
        limits.typed_finish = setting.office.as_finish(task.actual_finish)
        limits.start_floor = setting.tick(limits.typed_finish)
        if limits.typed_start is None:
            begun = (limits.start_floor | GAP) - (limits.duration << BITS)
            limits.typed_start = (
                int(setting.worktime.walls(begun)) if limits.duration else limits.typed_finish
            )
        limits.duration = 0
    else:
        # 100% with no finish date: it keeps its planned place, but cannot end in the future.
        if limits.typed_start is None and task.manual:
            limits.typed_start = setting.office.as_start(task.manual.start)
        if limits.typed_start is not None:
            limits.start_floor = setting.tick(limits.typed_start)
        if setting.status is not None:
            limits.finish_ceiling = setting.tick(setting.status)
    limits.anchored = limits.ignores_predecessors = limits.typed_start is not None


def _manual(task: Task, limits: Limits, setting: Setting) -> None:
    assert task.manual
    start = setting.office.as_start(task.manual.start)
    finish = setting.office.as_finish(task.manual.finish) if task.manual.finish else None
    if finish is not None and (limits.duration or task.estimate is None):
        limits.duration = max(0, int(setting.worktime.work_between(start, finish)))
    limits.start_floor, limits.anchored = setting.tick(start), True
    if not setting.pins_hold:
        pinned_finish = (limits.start_floor | GAP) + (limits.duration << BITS)
        limits.late_finish_cap = min(limits.late_finish_cap, pinned_finish)
    elif not task.actual_start:
        limits.ignores_predecessors = True
        limits.start_ceiling = limits.start_floor
        limits.typed_start, limits.typed_finish = start, finish


def _constrained(task: Task, limits: Limits, setting: Setting) -> None:
    if not task.constraint or not task.constraint.date:
        return
    kind, date = task.constraint.type, task.constraint.date
    on_start = "start" in kind
    tick = setting.tick(setting.office.as_start(date) if on_start else setting.office.as_finish(date))
    holds = setting.pins_hold and not task.actual_start
    if "later" not in kind:
        limits.anchored = True
        limits.start_floor, limits.finish_floor = (tick, -NEVER) if on_start else (-NEVER, tick)
    if "earlier" in kind or (on_start and task.actual_start):
        return
    if on_start:
        limits.late_start_cap, limits.start_ceiling = tick, tick if holds else NEVER
    else:
        limits.late_finish_cap, limits.finish_ceiling = (
            min(limits.late_finish_cap, tick),
            tick if holds else NEVER,
        )
    limits.ignores_successors = holds and kind.startswith("must")


def _started(task: Task, limits: Limits, setting: Setting) -> None:
    assert task.actual_start
    limits.typed_start, limits.anchored = setting.office.as_start(task.actual_start), True
    limits.start_floor = setting.tick(limits.typed_start)
    estimate = limits.duration
    remaining = _stated_remaining(task, estimate, setting)
    if setting.status is None:
        limits.ignores_predecessors = True
        remaining = estimate if remaining is None else remaining
        if estimate > remaining:
            limits.start_floor = (limits.start_floor & ~GAP) + ((estimate - remaining) << BITS)
    elif remaining is None:
        remaining = estimate - max(0, int(setting.worktime.work_between(limits.typed_start, setting.status)))
        if remaining <= 0 < estimate:
            # Never assumed done: it keeps a day until its owner says more.
            limits.overrun, remaining = True, min(estimate, setting.minutes_per_day)
    limits.duration = max(0, remaining)


def _stated_remaining(task: Task, estimate: int, setting: Setting) -> int | None:
    if task.remaining is not None:
        return task.remaining.minutes(setting.minutes_per_day)
    return round(estimate * (1 - task.percent_complete / 100)) if task.percent_complete else None
