"""Changes to a program, field by field, so that two edits conflict only if they change the same field."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from pydantic import Field

from npi.model.base import Frozen, Id
from npi.model.diagnostics import NotFound, Refused
from npi.model.formatting import one_line, truncated
from npi.model.plan.order import TOP, out_of_order
from npi.model.plan.task_changes import changed_positions
from npi.model.plan.tasks import INHERITED, Task
from npi.model.plan.tasks_by_id import TasksById
from npi.model.program.program import Program

STRUCTURAL_FIELDS = frozenset(("id", "kind", "parent", "after", "active", "calendar", "servers", *INHERITED))
"""The fields of a task that decide its links, or that name something else in the program."""

_FIELD_WORDS = {
    "after": "predecessors",
    "parent": "summary",
    "remaining": "time left",
    "manual": "typed dates",
    "group": "product group",
}
_MAX_VALUE_LENGTH = 120


class TaskEdit(Frozen):
    id: Id
    action: Literal["update", "add", "remove"] = "update"
    fields: dict[str, Any] = Field(default_factory=dict)
    """Keys and values as in the program file. None clears one."""
    below: str | None = None
    """The id of the task to list it after, or "" to list it first. Without it, a new task comes last."""


class Clash(NamedTuple):
    """Someone else has changed a field, or removed the task, since the editor saw it."""

    edit: TaskEdit
    title: str
    field: str | None
    """None if the task was removed."""
    seen: Any = None
    now: Any = None

    def __str__(self) -> str:
        if self.field is None:
            return f'"{self.title}" was removed'
        yours = "you removed the task"
        if self.edit.action == "update":
            yours = f"yours is {value_words(self.edit.fields[self.field])}"
        now, was = value_words(self.now), value_words(self.seen)
        return f'{field_words(self.field)} of "{self.title}" is now {now} (it was {was}; {yours})'


def field_words(key: str) -> str:
    return _FIELD_WORDS.get(key, key.replace("_", " "))


def value_words(value: Any) -> str:
    """Of a value as it is written in the program file."""
    if isinstance(value, dict):
        text = " ".join(str(each).replace("_", " ") for each in value.values())
    elif isinstance(value, list | tuple):
        text = ", ".join(map(value_words, value))
    else:
        text = f"{value:g}" if isinstance(value, float) else "" if value is None else str(value)
    return truncated(one_line(text) or "empty", _MAX_VALUE_LENGTH)


def written(task: Task) -> dict[str, Any]:
    return task.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude={"id"})


def same_structure(one: Task, other: Task) -> bool:
    return all(getattr(one, name) == getattr(other, name) for name in STRUCTURAL_FIELDS)


def edits_between(before: Program, after: Program) -> Iterator[TaskEdit]:
    old, new = before.tasks, after.tasks
    removed, inserted = changed_positions(old, new)
    # A task has not moved if as many untouched tasks stand above it, and it is in order among the rest.
    sources = {old[n].id: (n, n - rank) for rank, n in enumerate(removed)}
    found = [(n, *sources.pop(new[n].id, (-1, -1))) for n in inserted]
    level = [source for rank, (n, source, untouched) in enumerate(found) if untouched == n - rank]
    in_place = set(level) - out_of_order(level)
    for n, source, _ in found:
        below = None if source in in_place else new[n - 1].id if n else TOP
        if source < 0:
            yield TaskEdit(id=new[n].id, action="add", fields=written(new[n]), below=below)
        elif below is not None or vars(old[source]) != vars(new[n]):
            yield _update(old[source], new[n], below)
    yield from (TaskEdit(id=task_id, action="remove") for task_id in sources)


def _update(was: Task, task: Task, below: str | None = None) -> TaskEdit:
    then, now = written(was), written(task)
    changed = {key: now.get(key) for key in then | now if then.get(key) != now.get(key)}
    return TaskEdit(id=task.id, fields=changed, below=below)


def with_implied(tasks: TasksById, edits: Sequence[TaskEdit]) -> list[TaskEdit]:
    """A person's edits, with what they mean for other fields and other tasks."""
    edits = [_with_progress(edit, tasks.get(edit.id)) for edit in edits]
    return _with_followers(tasks, [_with_new_owner(edit, tasks.get(edit.id)) for edit in edits])


def _with_progress(edit: TaskEdit, task: Task | None) -> TaskEdit:
    """Clears the earlier progress that would overrule the new. So time left reopens a finished task."""
    if task is None or edit.action != "update":
        return edit
    fields, overruling = edit.fields, []
    if _is_some_time(fields.get("remaining")):
        overruling = ["actual_finish", "percent_complete"] if task.finished else []
    elif fields.get("percent_complete") not in (None, "100", 100, task.percent_complete):
        overruling = ["actual_finish", "remaining"]
    elif task.actual_finish and fields.get("actual_finish", True) is None and task.percent_complete == 100:
        overruling = ["percent_complete"]
    cleared = {key: None for key in overruling if getattr(task, key) is not None}
    return edit.model_copy(update={"fields": cleared | fields}) if cleared else edit


def _with_new_owner(edit: TaskEdit, task: Task | None) -> TaskEdit:
    """They take over the old owner's part, as when a resource is replaced in MS Project."""
    owner = edit.fields.get("owner")
    if not (owner and task and task.assignments) or "assignments" in edit.fields or owner in task.people:
        return edit
    parts = [
        {"who": owner if each.who == task.owner else each.who, "until": each.until and str(each.until)}
        for each in task.assignments
    ]
    return edit.model_copy(update={"fields": edit.fields | {"assignments": parts}})


def _is_some_time(value: object) -> bool:
    return value is not None and any(digit in str(value) for digit in "123456789")


def _with_followers(tasks: TasksById, edits: Sequence[TaskEdit]) -> list[TaskEdit]:
    """Adds edits, so that the tasks that share a summary's axis, phase or group follow it to a new one."""
    stated = {(edit.id, key) for edit in edits for key in INHERITED if key in edit.fields}
    removed = {edit.id for edit in edits if edit.action == "remove"}
    every_edit = list(edits)
    for edit in every_edit:  # it grows, so that children pass a change on to theirs
        if edit.id not in tasks or edit.fields.keys().isdisjoint(INHERITED):
            continue
        for child in (tasks[name] for name in tasks.children(edit.id) if name not in removed):
            fields = {
                key: edit.fields[key]
                for key in INHERITED
                if key in edit.fields
                and (child.id, key) not in stated
                and getattr(child, key) == getattr(tasks[edit.id], key) != edit.fields[key]
            }
            if fields:
                every_edit.append(TaskEdit(id=child.id, fields=fields))
    return every_edit


def refuse_clashes(seen: Mapping[str, Task], now: Mapping[str, Task], edits: Sequence[TaskEdit]) -> None:
    """`seen` holds the tasks as the editor saw them."""
    if clashes := [clash for edit in edits for clash in clashes_of(edit, seen, now)]:
        listed = "".join(f"\n  {clash}" for clash in clashes)
        raise Refused(f"Nothing was saved, because these changed in the meantime:{listed}")


def clashes_of(edit: TaskEdit, seen: Mapping[str, Task], now: Mapping[str, Task]) -> Iterator[Clash]:
    if edit.action == "add":
        if edit.id in now:
            raise Refused(f'There is already a task "{edit.id}". Choose another id.')
    elif edit.id not in now:
        if edit.id not in seen:
            raise NotFound("task", edit.id, now)
        yield Clash(edit, seen[edit.id].title, None)
    elif now[edit.id] != seen.get(edit.id):
        then, current = written(seen[edit.id]) if edit.id in seen else {}, written(now[edit.id])
        for key in edit.fields if edit.action == "update" else then | current:
            if current.get(key) != then.get(key) and current.get(key) != edit.fields.get(key):
                yield Clash(edit, seen.get(edit.id, now[edit.id]).title, key, then.get(key), current.get(key))
