"""Changes to a program, field by field, so that two edits conflict only if they change the same field."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from pydantic import Field

from npi.model.base import Frozen, Id
from npi.model.diagnostics import NotFound, Refused
from npi.model.plan.tasks import INHERITED, Task
from npi.model.program.program import Program

STRUCTURAL_FIELDS = frozenset(("id", "kind", "parent", "after", "active", "calendar", "servers", *INHERITED))
"""The fields of a task that decide its links, or that name something else in the program."""


class TaskEdit(Frozen):
    id: Id
    action: Literal["update", "add", "remove"] = "update"
    fields: dict[str, Any] = Field(default_factory=dict)
    """Keys and values as in the program file. None clears one."""


def written(task: Task) -> dict[str, Any]:
    return task.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude={"id"})


def same_structure(one: Task, other: Task) -> bool:
    return all(getattr(one, name) == getattr(other, name) for name in STRUCTURAL_FIELDS)


def edits_between(before: Program, after: Program) -> Iterator[TaskEdit]:
    old = {task.id: task for task in before.tasks}
    for task in after.tasks:
        if (was := old.pop(task.id, None)) is None:
            yield TaskEdit(id=task.id, action="add", fields=written(task))
        elif was != task:
            then, now = written(was), written(task)
            changed = {key: now.get(key) for key in then | now if then.get(key) != now.get(key)}
            yield TaskEdit(id=task.id, fields=changed)
    yield from (TaskEdit(id=task_id, action="remove") for task_id in old)


def with_followers(program: Program, edits: Sequence[TaskEdit]) -> list[TaskEdit]:
    """Adds edits, so that the tasks that share a summary's axis, phase or group follow it to a new one."""
    stated = {(edit.id, key) for edit in edits for key in INHERITED if key in edit.fields}
    if not stated:
        return list(edits)
    tasks = {task.id: task for task in program.tasks}
    removed = {edit.id for edit in edits if edit.action == "remove"}
    children = defaultdict(list)
    for task in program.tasks:
        if task.id not in removed:
            children[task.parent].append(task)
    every_edit = list(edits)
    for edit in every_edit:  # it grows, so that children pass a change on to theirs
        for child in children.get(edit.id, ()):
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


def refuse_clashes(base: Program, current: Program, edits: Sequence[TaskEdit]) -> None:
    """`base` is what the editor saw."""
    now = {task.id: task for task in current.tasks}
    seen = now if base is current else {task.id: task for task in base.tasks}
    clashes = [clash for edit in edits for clash in _clashes(edit, seen, now)]
    if clashes:
        listed = "".join(f"\n  {clash}" for clash in clashes)
        raise Refused(f"Nothing was saved, because these changed in the meantime:{listed}")


def _clashes(edit: TaskEdit, seen: dict[str, Task], now: dict[str, Task]) -> Iterator[str]:
    if edit.action == "add":
        if edit.id in now:
            raise Refused(f'There is already a task "{edit.id}". Choose another id.')
    elif edit.id not in now:
        if edit.id not in seen:
            raise NotFound("task", edit.id, now)
        yield f'"{edit.id}" was removed'
    elif now[edit.id] != seen.get(edit.id):
        then, current = written(seen[edit.id]) if edit.id in seen else {}, written(now[edit.id])
        for key in edit.fields if edit.action == "update" else then | current:
            if current.get(key) != then.get(key) and current.get(key) != edit.fields.get(key):
                yield f'{key} of "{edit.id}" is now {current.get(key, "empty")}'
