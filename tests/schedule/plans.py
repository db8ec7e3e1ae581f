"""Small plans, written as briefly as the rules' examples."""

from datetime import date, datetime

from npi.model.plan.tasks import Plan, Task
from npi.schedule.cpm.schedule import schedule_plan


def task(task_id, estimate=None, *after, **fields):
    return Task(id=task_id, estimate=estimate, after=after, **fields)


def plan(*tasks, **settings):
    """It starts on Monday 1 March 2027."""
    return Plan(**{"start": date(2027, 3, 1), "tasks": tasks} | settings)


def scheduled(*tasks, status=None, pins_hold=True, **settings):
    return schedule_plan(plan(*tasks, **settings), status, pins_hold=pins_hold)


def march(day, hour=None):
    return date(2027, 3, day) if hour is None else datetime(2027, 3, day, hour)


def span(schedule, task_id):
    timing = schedule.timing(task_id)
    return timing.early_start, timing.early_finish


def days(first, last):
    """Whole office days in March."""
    return march(first, 8), march(last, 17)


def floats(schedule):
    return {each.id: schedule.timing(each.id).total_float_days for each in schedule.tasks}


def constraint(kind, day=None):
    return {"type": kind, "date": day and march(day)}


def typed(first, last=None):
    return {"start": march(first), "finish": last and march(last)}


SEVEN_DAYS = {"week": dict.fromkeys(("mon", "tue", "wed", "thu", "fri", "sat", "sun"), "09:00-17:00")}
