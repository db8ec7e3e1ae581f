"""Turns the progress, constraint and manual dates of a task or summary into limits on its node."""

from dataclasses import dataclass, replace

from npi.model.diagnostics import Diagnostic
from npi.model.plan.tasks import Constraint, ManualDates, Task
from npi.model.plan.worktime import BITS, GAP, NEVER, WorkTime, wall_time

TASK_FIELDS = (
    *("estimate", "kind", "calendar", "constraint", "deadline", "manual"),
    *("actual_start", "actual_finish", "percent_complete", "remaining", "promised", "splits", "resume"),
)
"""Two tasks of one class that agree in these have the same limits."""
SUMMARY_FIELDS = ("constraint", "deadline", "manual")
"""All that `summary_limits` reads."""
_DELAYS = ("start_no_earlier_than", "must_start_on")
_IS_DUE = ("finish_no_later_than", "must_finish_on")


@dataclass(slots=True)
class Limits:
    """Floors and ceilings bound the early dates, and caps the late ones. All are ticks.

    `typed_start` and `typed_finish` are the dates as the user gave them, as wall times.
    """

    calendar: int
    duration: int = 0
    finished: bool = False
    started: bool = False
    """Its start is in the past, and has a node of its own."""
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
    ran_out: int = NEVER
    """When an overrun task should have finished."""
    counted: int = 0
    """The working minutes since its stated length began to run. `count_down` sets it."""
    whole_length: int | None = None
    """Set where `duration` is only the part that remains."""
    late_length: int | None = None
    """A manual task's estimate, where its typed dates span something else."""
    children_floor: int = -NEVER
    holds: bool = False
    """A manual summary keeps the links into it from moving its tasks."""
    constrained: bool = False
    """Its constraint has a date."""
    parts_began: int = NEVER
    """Set by `count_down` once the people who share it are taken to be at work."""
    as_late_as_possible: bool = False
    delivery: bool = False
    """It awaits a promise, so it is never taken as on plan."""
    open_ended: bool = False
    """That promise is missing, or has passed."""

    def cap_finish(self, tick: int) -> None:
        self.late_finish_cap = min(self.late_finish_cap, tick)


@dataclass(frozen=True)
class TaskContext:
    calendar: int
    """The number of `worktime` among the network's calendars."""
    worktime: WorkTime
    office: WorkTime
    """Gives a bare date its hours, also for a task in elapsed time."""
    minutes_per_day: int
    status: int | None
    pins_hold: bool

    def tick(self, wall: int) -> int:
        return self.worktime.tick(wall)

    def work_between(self, start: int, finish: int) -> int:
        return max(0, (self.tick(finish) >> BITS) - (self.tick(start) >> BITS))

    def holds(self, pinned: int) -> bool:
        """No pin keeps unstarted work before the status date."""
        return self.pins_hold and (self.status is None or pinned >> BITS >= self.tick(self.status) >> BITS)


def is_pinned(task: Task) -> bool:
    return bool(task.manual or (task.constraint and task.constraint.hard))


def limits_of(task: Task, context: TaskContext) -> Limits:
    limits = Limits(context.calendar, task.estimate.minutes(context.minutes_per_day) if task.estimate else 0)
    if task.finished:
        limits.duration += _paused(task, limits.duration, context)
        _finished(task, limits, context)
        return limits
    if task.deadline:
        limits.cap_finish(context.tick(context.office.as_finish(task.deadline)))
    if task.awaits_promise:
        _awaited(task, limits, context)
        return limits
    if task.manual:
        _manual(task, task.manual, limits, context)
    if task.actual_start:
        _started(task, limits, context)
    elif limits.typed_start is None:
        _partly_done(task, limits, context)
    if task.constraint and not task.manual:
        _constrained(task.constraint, bool(task.actual_start), limits, context)
    return limits


def _paused(task: Task, estimate: int, context: TaskContext, done: int = 0) -> int:
    """The length of the splits that lie in the rest of its estimate."""
    if not task.splits or task.manual:
        return 0
    per_day = context.minutes_per_day
    return sum(
        each.pause.minutes(per_day) for each in task.splits if done <= each.after.minutes(per_day) < estimate
    )


def _awaited(task: Task, limits: Limits, context: TaskContext) -> None:
    """It arrives as its promised day ends. The floor is on its start, so a risk's impact comes on top."""
    limits.delivery, limits.duration = True, 0
    if task.constraint:
        _constrained(task.constraint, False, limits, context)
    if task.promised:
        limits.start_floor = max(limits.start_floor, context.tick(context.office.as_finish(task.promised)))
        limits.overrun = context.status is not None and task.promised < wall_time(context.status).date()
    limits.open_ended = limits.overrun or not task.promised


def _finished(task: Task, limits: Limits, context: TaskContext) -> None:
    limits.finished = limits.ignores_successors = True
    limits.whole_length = limits.duration
    if task.actual_start:
        limits.typed_start = context.office.as_start(task.actual_start)
    if task.actual_finish:
        limits.typed_finish = context.office.as_finish(task.actual_finish)
        limits.start_floor = context.tick(limits.typed_finish)
        if limits.typed_start is None:
            begun = (limits.start_floor | GAP) - (limits.duration << BITS)
            limits.typed_start = context.worktime.wall(begun) if limits.duration else limits.typed_finish
        limits.duration = 0
    else:
        # 100% with no finish date: it keeps its planned place, but cannot end in the future.
        if limits.typed_start is None and task.manual:
            limits.typed_start, _ = _manual_dates(task, task.manual, limits, context)
        if limits.typed_start is not None:
            limits.start_floor = context.tick(limits.typed_start)
        elif task.promised:
            limits.start_floor = context.tick(context.office.as_finish(task.promised))
        elif task.constraint:
            _set_floor(task.constraint, limits, context)
        if context.status is not None:
            # A criterion or an axis exit ends with the work that it follows, which may have finished today.
            tonight = (context.status // 1440 + 1) * 1440
            limits.finish_ceiling = context.tick(context.status if task.is_task else tonight)
    if limits.typed_start is not None:
        limits.started = limits.anchored = limits.ignores_predecessors = True


def _manual_dates(
    task: Task, dates: ManualDates, limits: Limits, context: TaskContext
) -> tuple[int, int | None]:
    """Also sets the duration to the working time between them."""
    start = context.office.as_start(dates.start)
    if not dates.finish:
        return start, None
    finish = max(start, context.office.as_finish(dates.finish))
    instant = not limits.duration if task.estimate else task.kind != "task"
    if instant and dates.start == dates.finish:
        start = finish  # a milestone on a bare date
    limits.duration = context.work_between(start, finish)
    return start, finish


def _manual(task: Task, dates: ManualDates, limits: Limits, context: TaskContext) -> None:
    estimate = limits.duration
    start, finish = _manual_dates(task, dates, limits, context)
    limits.start_floor, limits.anchored = context.tick(start), True
    if context.holds(limits.start_floor) and not task.actual_start:
        limits.ignores_predecessors, limits.start_ceiling = True, limits.start_floor
        limits.typed_start, limits.typed_finish = start, finish
        if task.estimate and estimate != limits.duration:
            limits.late_length = estimate
    elif not (context.pins_hold and task.actual_start):
        begins = limits.start_floor | GAP if limits.duration else limits.start_floor
        limits.cap_finish(begins + (limits.duration << BITS))


def _constrained(constraint: Constraint, started: bool, limits: Limits, context: TaskContext) -> None:
    if constraint.type == "as_late_as_possible":
        limits.as_late_as_possible = context.pins_hold and not started
    elif not (constraint.on_start and started):
        _set_floor(constraint, limits, context)
        limits.constrained = True
        if constraint.hard:
            _pin(constraint, started, limits, context)


def _constraint_tick(constraint: Constraint, context: TaskContext) -> int:
    assert constraint.date
    as_wall = context.office.as_start if constraint.on_start else context.office.as_finish
    return context.tick(as_wall(constraint.date))


def _set_floor(constraint: Constraint, limits: Limits, context: TaskContext) -> None:
    if not constraint.holds_back:
        return
    limits.anchored = True
    if constraint.on_start:
        limits.start_floor = _constraint_tick(constraint, context)
    else:
        limits.finish_floor = _constraint_tick(constraint, context)


def _pin(constraint: Constraint, started: bool, limits: Limits, context: TaskContext) -> None:
    """Its date always limits the late dates. Where the pin holds, it limits the early ones too."""
    tick = _constraint_tick(constraint, context)
    start = tick if constraint.on_start else tick - (limits.duration << BITS)
    holds = not started and context.holds(start)
    ceiling = tick if holds else NEVER
    if constraint.on_start:
        limits.late_start_cap, limits.start_ceiling = tick, ceiling
    else:
        limits.cap_finish(tick)
        limits.finish_ceiling = ceiling
    limits.ignores_successors = holds and constraint.holds_back


def _started(task: Task, limits: Limits, context: TaskContext) -> None:
    assert task.actual_start
    limits.typed_start = context.office.as_start(task.actual_start)
    limits.started = limits.anchored = True
    runs_from = max(limits.typed_start, context.office.as_start(task.resume or task.actual_start))
    limits.start_floor = context.tick(runs_from)
    remaining = _stated_remaining(task, limits.duration, context)
    if remaining is not None:
        # A task that says when it resumes has said how long its present pause is.
        remaining += _paused(task, limits.duration, context, limits.duration - remaining + bool(task.resume))
    limits.whole_length = estimate = limits.duration + _paused(task, limits.duration, context)
    if context.status is None:
        limits.ignores_predecessors = True
        remaining = estimate if remaining is None else remaining
        if estimate > remaining and not task.resume:
            limits.start_floor = (limits.start_floor & ~GAP) + ((estimate - remaining) << BITS)
    elif remaining is None:
        remaining = estimate - context.work_between(runs_from, context.status)
        if remaining <= 0 < estimate:
            # Never assumed done: it keeps a day until its owner says more.
            limits.ran_out = (limits.start_floor & ~GAP) + (estimate << BITS)
            limits.overrun, remaining = True, min(estimate, context.minutes_per_day)
    limits.duration = max(0, remaining)


def _partly_done(task: Task, limits: Limits, context: TaskContext) -> None:
    """Progress with no actual start. A percentage shortens it only if there is a status date."""
    estimate = limits.duration
    limits.duration += _paused(task, estimate, context)
    stated = _stated_remaining(task, estimate, context)
    if stated is not None and (task.remaining or context.status is not None):
        limits.whole_length = limits.duration
        limits.duration = stated + _paused(task, estimate, context, estimate - stated)


def _stated_remaining(task: Task, estimate: int, context: TaskContext) -> int | None:
    if task.remaining is not None:
        # A task runs in one kind of time: 2d left of a 10ed soak are elapsed days too.
        elapsed = (task.estimate or task.remaining).elapsed
        return replace(task.remaining, elapsed=elapsed).minutes(context.minutes_per_day)
    return round(estimate * (1 - task.percent_complete / 100)) if task.percent_complete else None


def summary_limits(task: Task, context: TaskContext) -> Limits:
    """A summary's dates can delay its children or reduce their float, but never pin them."""
    limits = Limits(context.calendar)
    kind, day = (task.constraint.type, task.constraint.date) if task.constraint else (None, None)
    for due in (task.deadline, day if kind in _IS_DUE and not task.manual else None):
        if due:
            limits.cap_finish(context.tick(context.office.as_finish(due)))
    if task.manual:
        _manual_summary(task.manual, limits, context)
    elif day and kind in _DELAYS:
        limits.children_floor = context.tick(context.office.as_start(day))
    return limits


def _manual_summary(dates: ManualDates, limits: Limits, context: TaskContext) -> None:
    """As in MS Project, its successors follow the typed dates rather than its children's."""
    start = context.office.as_start(dates.start)
    limits.holds, limits.anchored = context.holds(context.tick(start)), True
    if not context.pins_hold:
        limits.children_floor = context.tick(start)
    if not dates.finish:
        return
    finish = max(start, context.office.as_finish(dates.finish))
    limits.start_floor = context.tick(finish)
    if context.holds(limits.start_floor):
        limits.start_ceiling, limits.typed_start, limits.typed_finish = limits.start_floor, start, finish
    else:
        limits.cap_finish(limits.start_floor)


def unused_constraint(task: Task) -> list[Diagnostic]:
    if not task.constraint or task.constraint.type in (*_DELAYS, *_IS_DUE):
        return []
    message = f'"{task.id}" is a summary, so its constraint {task.constraint.type} has no effect'
    return [Diagnostic("summary-constraint", message, "Put it on one of its tasks.", severity="warning")]
