"""A program as nested keys, so that a merge can go item by item, field by field and link by link."""

from collections.abc import Iterable
from typing import Any

from npi.formats.validation import validated
from npi.model.plan.tasks import Task
from npi.model.program.program import Program

Tree = dict[str, Any]
"""As in the program file, but a list of things with ids is keyed by them, and `after` by predecessor."""

KeyPath = tuple[str, ...]
SECTIONS = ("phases", "axes", "product_groups", "criteria", "tasks", "risks")
_KEYED = ("calendars", "resource_calendars", "build", "exited")


def is_branch(path: KeyPath) -> bool:
    """Whether the keys below this one are merged one by one."""
    if len(path) < 2:
        return not path or path[0] in SECTIONS or path[0] in _KEYED
    return path[0] in SECTIONS and path[2:] in ((), ("after",))


def tree_of(program: Program) -> Tree:
    tree = program.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude=set(SECTIONS))
    return tree | {section: section_of(getattr(program, section)) for section in SECTIONS}


def section_of(items: Iterable[Any]) -> Tree:
    section = {}
    for item in items:
        fields = item.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude={"id"})
        if "after" in fields:
            links: Tree = {}
            for link, written in zip(item.after, fields["after"], strict=True):
                links.setdefault(link.predecessor, []).append(written)
            fields["after"] = links
        section[item.id] = fields
    return section


def summary_ids(tasks: Tree) -> set[str]:
    return {fields["parent"] for fields in tasks.values() if fields.get("parent")}


def program_of(tree: Tree) -> Program:
    listed = {name: [_item(*pair) for pair in tree.get(name, {}).items()] for name in SECTIONS}
    # A phase that exited on no known day holds None, which validation would take for a blank.
    exited = {phase: day or "" for phase, day in tree.get("exited", {}).items()}
    return validated(Program, tree | listed | {"exited": exited})


def task_of(task_id: str, fields: Tree) -> Task:
    return Task.model_validate(_item(task_id, fields))


def _item(item_id: str, fields: Tree) -> Tree:
    links = [link for written in fields.get("after", {}).values() for link in written]
    return {"id": item_id} | fields | ({"after": links} if "after" in fields else {})
