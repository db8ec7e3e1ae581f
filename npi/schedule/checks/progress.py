"""Checks of progress against the status date, the baseline and the final deadline."""

from datetime import date

from npi.model.dates import date_of
from npi.model.formatting import format_date, format_number, pluralize
from npi.model.plan.tasks import Task
from npi.model.plan.worktime import wall_time
from npi.schedule.checks.check import NOTHING_LEFT, Check, CountRule, Rule, Scope

MIN_INDEX = 0.95
_NO_STATUS = "There is no status date. Give one with --as-of."
_NO_BASELINE = "There is no baseline, and no task has a `baseline_finish`."

_INVALID = CountRule(
    "invalid-dates",
    "Invalid dates",
    0,
    "An actual date in the future, or unrecorded work in the past",
    "Record what has happened, and move what has not.",
)
_MISSED = CountRule(
    "missed-finishes",
    "Missed finishes",
    5,
    "Due by now and late for the baseline",
    "Find the cause, or re-plan.",
)
_LENGTH_INDEX = Rule(
    "critical-path-length-index",
    "Critical path length index",
    f"at least {MIN_INDEX}",
    "Shorten the critical path, or move the date.",
)
_EXECUTION_INDEX = Rule(
    "baseline-execution-index",
    "Baseline execution index",
    f"at least {MIN_INDEX}",
    "Finish the overdue tasks.",
)


def invalid_dates(scope: Scope) -> Check:
    if (status := scope.network.status) is None:
        return _INVALID.rule.not_judged(_NO_STATUS)
    today, overdue = wall_time(status).date(), {*scope.network.overrun, *scope.schedule.late_starts}
    invalid = [n for n in scope.details if n in overdue or _happens_after(scope.tasks[n], today)]
    return _INVALID.judge(scope, invalid, len(scope.details), "The plan has no tasks.")


def _happens_after(task: Task, today: date) -> bool:
    return any(actual and date_of(actual) > today for actual in (task.actual_start, task.actual_finish))


def _due_by_now(scope: Scope) -> dict[int, int] | str:
    """The baseline finishes that have passed, or why there are none."""
    if not scope.baselines:
        return _NO_BASELINE
    if (status := scope.network.status) is None:
        return _NO_STATUS
    due = {number: finish for number, finish in scope.baselines.items() if finish <= status}
    return due or "No baseline finish has passed yet."


def missed_finishes(scope: Scope) -> Check:
    if isinstance(due := _due_by_now(scope), str):
        return _MISSED.rule.not_judged(due)
    done, finishes = scope.network.nodes.done, scope.schedule.dates.early_finish
    missed = [n for n, baseline in due.items() if not done[n] or finishes[n] // 1440 > baseline // 1440]
    return _MISSED.judge(scope, missed, len(due))


def baseline_execution_index(scope: Scope) -> Check:
    """Tasks finished, over those that the baseline has finished by now."""
    if isinstance(due := _due_by_now(scope), str):
        return _EXECUTION_INDEX.not_judged(due)
    done = scope.network.nodes.done
    finished = sum(bool(done[number]) for number in scope.baselines)
    index = finished / len(due)
    summary = (
        f"{index:.2f}: {pluralize(finished, 'task')} finished, against {len(due):,} in the baseline by now."
    )
    return _EXECUTION_INDEX.judged(
        index >= MIN_INDEX, summary, index, scope.ids(n for n in due if not done[n])
    )


def critical_path_length_index(scope: Scope) -> Check:
    """Working days until the last due date, over those that the work for it still needs."""
    schedule, network = scope.schedule, scope.network
    if not scope.unfinished:
        return _LENGTH_INDEX.not_judged(NOTHING_LEFT)
    if not (target := _last_due(scope)):
        return _LENGTH_INDEX.not_judged(
            "No unfinished task or gate has a deadline, and there is no baseline."
        )
    due, node = target
    now, per_day = network.status or network.start, network.plan.minutes_per_day
    finish, hidden = schedule.finish_wall, 0
    if node is not None:
        finish, hidden = int(schedule.dates.early_finish[node]), int(schedule.overridden[node])
    needed = (int(schedule.calendar.work_between(now, finish)) + hidden) / per_day
    allowed = int(schedule.calendar.work_between(now, due)) / per_day
    if needed <= 0:
        return _LENGTH_INDEX.not_judged("No working time is left on the critical path.")
    index, until = allowed / needed, format_date(wall_time(due))
    summary = (
        f"{index:.2f}: it needs {pluralize(needed, 'working day')}, and has "
        f"{format_number(allowed)} until {until}."
    )
    path = schedule.path_to(None if node is None else scope.tasks[node].id) if index < 1 else []
    return _LENGTH_INDEX.judged(index >= MIN_INDEX, summary, index, tuple(path))


def _last_due(scope: Scope) -> tuple[int, int | None] | None:
    """The last deadline, with its node; else the baseline's finish, which the whole plan must meet."""
    deadlines = [
        (scope.network.office_calendar(node).as_finish(due), node)
        for node, task in enumerate(scope.tasks)
        if (due := _due_date(task)) and not scope.network.nodes.done[node]
    ]
    if deadlines:
        return max(deadlines)
    return (max(scope.baselines.values()), None) if scope.baselines else None


def _due_date(task: Task) -> date | None:
    constraint = task.constraint
    pinned_finish = constraint.date if constraint and constraint.hard and not constraint.on_start else None
    return task.deadline or pinned_finish
