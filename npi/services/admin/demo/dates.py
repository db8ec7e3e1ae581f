"""Shifts a sample's dates, so that its story ends this week."""

import re
from datetime import date, datetime, timedelta
from typing import Any

from npi.model.dates import date_of, parse_moment
from npi.model.plan.tasks import Task
from npi.model.program.program import Program

_DATE = re.compile(r"\d{4}-\d\d-\d\d(T[\d:]+)?")


def whole_weeks_until(written_for: date, today: date) -> timedelta:
    """Whole weeks keep every date on its weekday."""
    return timedelta(weeks=(today - written_for).days // 7)


def shifted(tree: Any, by: timedelta) -> Any:
    if isinstance(tree, dict):
        return {key: shifted(value, by) for key, value in tree.items()}
    if isinstance(tree, list):
        return [shifted(item, by) for item in tree]
    return (parse_moment(tree) + by).isoformat() if isinstance(tree, str) and _DATE.fullmatch(tree) else tree


def shifted_program(program: Program, by: timedelta) -> Program:
    return Program.model_validate(
        shifted(program.model_dump(mode="json", by_alias=True, exclude_defaults=True), by)
    )


def as_known_on(program: Program, moment: datetime) -> Program:
    """Without the progress that had not happened by then."""
    return program.model_copy(
        update={"tasks": tuple(_as_known_on(task, moment.date()) for task in program.tasks)}
    )


def _as_known_on(task: Task, today: date) -> Task:
    if task.actual_finish and date_of(task.actual_finish) < today:
        return task
    begun = task.actual_start if task.actual_start and date_of(task.actual_start) < today else None
    return task.model_copy(update={"actual_start": begun, "actual_finish": None, "remaining": None})
