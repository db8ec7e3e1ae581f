"""Edits as people read them: by the task's name, one field at a time, with the old and the new value."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from npi.model.formatting import pluralize, truncated_list
from npi.model.plan.edits import TaskEdit, field_words, value_words, written
from npi.model.plan.tasks import Task

WHOLE_TASK, PLACE = "task", "below"
"""The `field` of an addition or a removal, and of a move."""


class TaskChange(NamedTuple):
    task: str
    title: str
    field: str
    old: str
    new: str

    @property
    def what(self) -> str:
        if self.field == WHOLE_TASK:
            return "removed" if self.old else "added"
        return "moved" if self.field == PLACE else f"{field_words(self.field)} {self.old} → {self.new}"

    def __str__(self) -> str:
        return f"{self.title}: {self.what}"


def changes_in(edits: Iterable[TaskEdit], before: Mapping[str, Task]) -> Iterator[TaskChange]:
    """`before` holds the tasks that the edits were made to."""
    edits = list(edits)
    added = {edit.id: str(edit.fields.get("name") or edit.id) for edit in edits if edit.action == "add"}

    def title(name: str) -> str:
        return before[name].title if name in before else added.get(name, name)

    def words(key: str, value: Any) -> str:
        if key == "after" and isinstance(value, list):
            value = [title(each) if isinstance(each, str) else each for each in value]
        return value_words(title(value) if key == "parent" and isinstance(value, str) else value)

    for edit in edits:
        name = title(edit.id)
        if edit.action != "update":
            yield TaskChange(edit.id, name, WHOLE_TASK, *(("", name) if edit.id in added else (name, "")))
            continue
        was = written(before[edit.id]) if edit.id in before else {}
        for key, value in edit.fields.items():
            if value is not None or key in was:
                yield TaskChange(edit.id, name, key, words(key, was.get(key)), words(key, value))
        if edit.below is not None:
            yield TaskChange(edit.id, name, PLACE, "", "")


def summary_of(changes: Sequence[TaskChange]) -> str:
    """For the ledger. `written_reason` knows it by its first words."""
    first = truncated_list([str(change)[:200] for change in changes], 3)
    return f"Edited {pluralize(len({change.task for change in changes}), 'task')}: {first}"


def written_reason(reason: str) -> str:
    """Empty if it is only a `summary_of` the changes, which nobody should be quoted as saying."""
    return "" if re.match(r"Edited [\d,]+ tasks?: ", reason) else reason


def only(edit: TaskEdit, field: str) -> TaskEdit:
    """The part of an edit that makes one change."""
    if edit.action != "update":
        return edit
    fields = {key: value for key, value in edit.fields.items() if key == field}
    return TaskEdit(id=edit.id, fields=fields, below=edit.below if field == PLACE else None)
