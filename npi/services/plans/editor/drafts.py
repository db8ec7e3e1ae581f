"""Unsaved edits. The browser keeps them, and they follow the plan as other people save theirs."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

from npi.model.base import Frozen, unused_id
from npi.model.plan.edits import Clash, TaskEdit, clashes_of, written
from npi.model.plan.links import parse_link
from npi.model.plan.order import TOP
from npi.model.plan.tasks_by_id import TasksById
from npi.model.program.program import Program
from npi.readiness.assessment import Assessment

MAX_DRAFT_TASKS = 10_000
_MAX_ID_LENGTH = 40


class Conflict(Frozen):
    """A change that is held back, since someone else saved another to the same field."""

    edit: TaskEdit
    text: str


class Draft(Frozen):
    revision: int
    """The one that its edits apply to."""
    edits: tuple[TaskEdit, ...] = ()
    """At most one for each task."""
    conflicts: tuple[Conflict, ...] = ()


@dataclass(frozen=True)
class EditedPlan:
    """A program with a draft's edits, and its dates."""

    assessment: Assessment
    tasks: TasksById

    @property
    def program(self) -> Program:
        return self.assessment.program


def new_id(name: str, *taken: Container[str]) -> str:
    """From a task's name."""
    stem = re.sub(r"\W+", "-", name.casefold())[:_MAX_ID_LENGTH].strip("-")
    stem = f"task-{stem}".strip("-") if not stem or stem.isdecimal() else stem  # a number names a row
    return unused_id(stem, *taken)


def rebased(draft: Draft, seen: TasksById, now: TasksById, revision: int) -> Draft:
    """The same edits, for a later revision. Those that clash with it become conflicts."""
    kept, conflicts = [], list(draft.conflicts)
    for edit in _with_free_ids(draft.edits, now):
        if edit.action == "remove" and edit.id not in now:
            continue
        clashes = list(clashes_of(edit, seen, now))
        if clashes and (edit.action == "remove" or edit.id not in now):
            conflicts.append(Conflict(edit=_held_whole(edit, seen), text="; ".join(map(str, clashes))))
            continue
        conflicts += map(_held_field, clashes)
        held = {clash.field for clash in clashes}
        fields = {key: value for key, value in edit.fields.items() if key not in held}
        kept.append(edit.model_copy(update={"fields": fields, "below": _still_there(edit.below, seen, now)}))
    return Draft(revision=revision, edits=tuple(kept), conflicts=tuple(conflicts))


def _held_field(clash: Clash) -> Conflict:
    fields = {key: value for key, value in clash.edit.fields.items() if key == clash.field}
    return Conflict(edit=TaskEdit(id=clash.edit.id, fields=fields), text=str(clash))


def _held_whole(edit: TaskEdit, seen: TasksById) -> TaskEdit:
    """To keep a change to a task that was removed is to add the task again."""
    if edit.action == "remove":
        return edit
    return TaskEdit(id=edit.id, action="add", fields=written(seen[edit.id]) | edit.fields)


def _still_there(below: str | None, seen: TasksById, now: TasksById) -> str | None:
    """If the task above has been removed, the nearest one above that."""
    if below is None or below not in seen or below in now:
        return below
    return next((task.id for task in reversed(seen.tasks[: seen.positions[below]]) if task.id in now), TOP)


def _with_free_ids(edits: Sequence[TaskEdit], now: TasksById) -> Iterator[TaskEdit]:
    """Two people may each add a task of the same name. If it is the very same task, it is added once."""
    taken = {edit.id for edit in edits}
    twins = {edit.id: edit for edit in edits if edit.action == "add" and edit.id in now}
    new_ids: dict[str, str] = {}
    for name, edit in twins.items():
        if written(now[name]) != edit.fields:
            new_ids[name] = new_id(name, now, taken)
            taken.add(new_ids[name])
    for edit in edits:
        if edit.id in new_ids or edit.id not in twins:
            yield _renamed(edit, new_ids) if new_ids else edit


def _renamed(edit: TaskEdit, new_ids: dict[str, str]) -> TaskEdit:
    def link(each: str | dict[str, str]) -> str | dict[str, str]:
        if isinstance(each, dict):
            return each | {"task": new_ids.get(each["task"], each["task"])}
        parsed = parse_link(each)
        return str(parsed._replace(predecessor=new_ids.get(parsed.predecessor, parsed.predecessor)))

    fields = dict(edit.fields)
    if fields.get("after"):
        fields["after"] = list(map(link, fields["after"]))
    if fields.get("parent") in new_ids:
        fields["parent"] = new_ids[fields["parent"]]
    below = edit.below and new_ids.get(edit.below, edit.below)
    return TaskEdit(id=new_ids.get(edit.id, edit.id), action=edit.action, fields=fields, below=below)
