"""The edit of a task that an owner's answer stands for."""

from datetime import date, datetime
from typing import Any

from npi.model.diagnostics import Diagnostic, InputError
from npi.model.formatting import format_date
from npi.model.ledger.week import WorkAnswer
from npi.model.plan.duration import Duration
from npi.model.plan.staffing import PROJECT_CALENDAR
from npi.model.plan.tasks import Task
from npi.model.plan.worktime import wall_minutes
from npi.readiness.assessment import Assessment, assess
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.network.constraints import is_pinned


def answered_fields(
    assessment: Assessment, task: Task, answer: WorkAnswer, day: date, today: date
) -> dict[str, Any]:
    """With these, the task ends on that day and stays there as days pass."""
    schedule = assessment.with_servers.schedule
    start, is_milestone = schedule.start_of(task.id), not (task.estimate and task.estimate.amount)
    unrecorded = not (task.actual_start or is_milestone)
    if answer == "on_plan":
        # Otherwise work that has no recorded start would slip by a day each day.
        starts = unrecorded and not task.time_left and start.date() <= today
        return {"actual_start": _written(schedule, start)} if starts else {}
    # With `updates: weekly` it is taken to have started. Its start must not move, for those that follow it.
    taken = unrecorded and start.date() < today and start.date() <= day
    fields: dict[str, Any] = {"actual_start": _written(schedule, start)} if taken else {}
    if answer == "done":
        return fields | {"actual_finish": day}
    if is_milestone and not (task.time_left or task.actual_start or _has_own_limit(task)):
        return {"constraint": {"type": "finish_no_earlier_than", "date": day}}
    schedule = _with_free_finish(assessment, task)
    unstarted = schedule.start_of(task.id).date() > today and not (
        task.time_left or task.manual or is_milestone
    )
    return fields | {"estimate" if unstarted else "remaining": str(_time_until(schedule, task, day, today))}


def _has_own_limit(task: Task) -> bool:
    """A constraint that says more than "no earlier than" is never replaced."""
    return is_pinned(task) or bool(task.constraint and not task.constraint.holds_back)


def _with_free_finish(assessment: Assessment, task: Task) -> Schedule:
    """What holds back only its finish also delays its start, and stops doing so once it takes longer."""
    links = tuple(link for link in task.after if link.type.endswith("S"))
    constraint = task.constraint if task.constraint and task.constraint.on_start else None
    if (links, constraint) != (task.after, task.constraint):
        free, program = task.model_copy(update={"after": links, "constraint": constraint}), assessment.program
        tasks = tuple(free if each.id == task.id else each for each in program.tasks)
        changed = program.model_copy(update={"tasks": tasks})
        assessment = assess(changed, assessment.evaluation, assessment.status_date)
    return assessment.with_servers.schedule


def _written(schedule: Schedule, start: datetime) -> date:
    return start.date() if wall_minutes(start) <= schedule.calendar.as_start(start.date()) else start


def _time_until(schedule: Schedule, task: Task, day: date, today: date) -> Duration:
    """From where the work that is left begins, on the task's own calendar."""
    network, number = schedule.network, schedule.position(task.id)
    elapsed = bool(task.estimate and task.estimate.elapsed)
    own = network.calendars[int(network.nodes.calendar[number])]
    office = network.calendars[PROJECT_CALENDAR] if elapsed else own
    begins = max(int(schedule.early_walls.start[number]), schedule.calendar.as_start(today))
    if (minutes := int(own.work_between(begins, office.as_finish(day)))) <= 0:
        start = format_date(max(schedule.start_of(task.id).date(), today))
        message = f'"{task.title}" has no working time by {format_date(day)}: its work can go on from {start}'
        raise InputError(Diagnostic("bad-date", message, "Give a later day, or change what it waits for."))
    return Duration.of_minutes(minutes, network.plan.minutes_per_day, elapsed)
