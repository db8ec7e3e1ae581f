"""Stores each person under one spelling, since sign-in takes `TPM` and `tpm` for the same account."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TypeVar

from pydantic import BaseModel
from sqlmodel import Session

from npi.model.base import name_key
from npi.model.plan.task_changes import changed_tasks
from npi.model.plan.tasks import Task
from npi.model.program.program import Program
from npi.services.auth.permissions import named_outside_tasks
from npi.store.identity import find_account

_Model = TypeVar("_Model", bound=BaseModel)
_Spell = Callable[[str], str]

_PEOPLE_FIELDS = ("tpms", "viewers", "suppliers", "suppliers", "owners", "signers", "members", "owner", "by")
_HOLDERS = ("axes", "product_groups", "criteria", "risks")


def with_known_spellings(session: Session, program: Program, old: Program | None = None) -> Program:
    """A name that is new in its place is spelt as its account is, or else as the program already has it."""

    @cache
    def in_program() -> dict[str, str]:
        names = (name for each in (program, old) if each for name in reversed(list(_people(each))))
        return {name_key(name): name for name in names}

    @cache
    def spelt(name: str) -> str:
        account = find_account(session, name)
        return account.name if account else in_program().get(name_key(name), name)

    changes: dict[str, object] = {}
    for key in _HOLDERS:
        items = getattr(program, key)
        if old is None or items is not getattr(old, key):
            before = {item.id: item for item in getattr(old, key, ())}
            changes[key] = tuple(_respelt(item, before.get(item.id), spelt) for item in items)
    if any(spelt(name) != name for name in _new_owners(program.tasks, old.tasks if old else ())):
        owners = {task.id: task.owner for task in old.tasks} if old else {}
        changes["tasks"] = tuple(
            task if task.owner == owners.get(task.id) else _respelt(task, None, spelt)
            for task in program.tasks
        )
    return _respelt(program, old, spelt).model_copy(update=changes)


def _people(program: Program) -> Iterator[str]:
    """Of several spellings, the first is kept."""
    yield from program.tpms
    yield from sorted(named_outside_tasks(program))
    yield from dict.fromkeys(task.owner for task in program.tasks if task.owner)


def _new_owners(tasks: Sequence[Task], old: Sequence[Task]) -> set[str]:
    return {
        new.owner
        for was, new in changed_tasks(old, tasks)
        if new.owner and not (was and was.owner == new.owner)
    }


def _respelt(item: _Model, was: BaseModel | None, spelt: _Spell) -> _Model:
    fields, changes = vars(item), dict[str, object]()
    for key in fields.keys() & _PEOPLE_FIELDS:
        value, before = fields[key], getattr(was, key, None)
        if isinstance(value, tuple):
            changes[key] = tuple(name if name in (before or ()) else spelt(name) for name in value)
        elif value and value != before:
            changes[key] = spelt(value)
    if getattr(fields.get("rule"), "people", ()):
        changes["rule"] = _respelt(fields["rule"], getattr(was, "rule", None), spelt)
    return item if changes.items() <= fields.items() else item.model_copy(update=changes)
