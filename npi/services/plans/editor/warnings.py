"""Unsaved edits that are allowed, but are probably mistakes."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from npi.model.dates import date_of
from npi.model.formatting import format_date, pluralize
from npi.model.plan.edits import TaskEdit
from npi.model.plan.tasks import Task
from npi.services.plans.editor.drafts import EditedPlan

FAR = timedelta(days=180)
"""A mistyped year moves a date by more than this."""
_ACTUALS = {"actual_start": "started", "actual_finish": "finished"}


def edit_warnings(
    saved: EditedPlan, edited: EditedPlan, edits: Sequence[TaskEdit], today: date
) -> Iterator[str]:
    for edit in edits:
        if edit.action != "remove" and (task := edited.tasks[edit.id]).active:
            yield from list(_odd_actuals(task, edit, today, edited)) or _far_moves(task, edit, saved, edited)


def _odd_actuals(task: Task, edit: TaskEdit, today: date, edited: EditedPlan) -> Iterator[str]:
    for key, verb in _ACTUALS.items():
        if edit.fields.get(key):
            day = date_of(getattr(task, key))
            said = f'"{task.title}" is recorded as {verb} on {format_date(day)}'
            if day > today:
                yield f"{said}, which is {pluralize((day - today).days, 'day')} from now."
            elif day < date_of(edited.program.start):
                yield f"{said}, before the program began."


def _far_moves(task: Task, edit: TaskEdit, saved: EditedPlan, edited: EditedPlan) -> Iterator[str]:
    before, after = saved.assessment.schedule, edited.assessment.schedule
    finish = after.finish_of(task.id)
    if task.id not in before.network.index:
        if finish - after.start_of(task.id) > FAR and not after.network.summary[after.position(task.id)]:
            yield f'"{task.title}" is new, and runs until {format_date(finish)}.'
    elif (
        edit.fields.keys() - {"name", "notes", "owner", "tags"}
        and abs(finish - (was := before.finish_of(task.id))) > FAR
    ):
        yield f'The finish of "{task.title}" moves from {format_date(was)} to {format_date(finish)}.'
