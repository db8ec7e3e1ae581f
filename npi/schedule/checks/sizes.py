"""Checks of each unfinished task's float, length and owner."""

from npi.schedule.checks.check import Check, CountRule, Scope

LONG_DAYS = 44

_HIGH_FLOAT = CountRule(
    "high-float", "High float", 5, f"Over {LONG_DAYS} days of float", "Look for a missing successor."
)
_NEGATIVE_FLOAT = CountRule(
    "negative-float",
    "Negative float",
    0,
    "Late for a deadline or constraint",
    "Shorten the path, or move the date.",
)
_LONG = CountRule(
    "long-tasks", "Long tasks", 5, f"Over {LONG_DAYS} days long", "Split each into steps that can be tracked."
)
_UNOWNED = CountRule("unowned-work", "Work without an owner", 0, "No owner", "Set each task's `owner`.")


def high_float(scope: Scope) -> Check:
    days = scope.schedule.total_float_days
    return _HIGH_FLOAT.judge(
        scope, [n for n in scope.unfinished if days[n] > LONG_DAYS], len(scope.unfinished)
    )


def negative_float(scope: Scope) -> Check:
    days = scope.schedule.total_float_days
    return _NEGATIVE_FLOAT.judge(scope, [n for n in scope.unfinished if days[n] < 0], len(scope.unfinished))


def long_tasks(scope: Scope) -> Check:
    long = [number for number in scope.unfinished if _working_days(scope, number) > LONG_DAYS]
    return _LONG.judge(scope, long, len(scope.unfinished))


def _working_days(scope: Scope, number: int) -> float:
    """The whole of it, also once it has begun."""
    task, per_day = scope.tasks[number], scope.network.plan.minutes_per_day
    minutes = max(
        int(scope.schedule.durations[number]), task.estimate.minutes(per_day) if task.estimate else 0
    )
    if scope.network.is_elapsed(number):
        start = int(scope.schedule.dates.early_start[number])
        minutes = int(scope.schedule.calendar.work_between(start, start + minutes))
    return minutes / per_day


def unowned_work(scope: Scope) -> Check:
    """A milestone is not work."""
    work = [number for number in scope.unfinished if scope.schedule.durations[number]]
    unowned = [number for number in work if not scope.tasks[number].owner]
    return _UNOWNED.judge(scope, unowned, len(work), "No unfinished task takes any time.")
