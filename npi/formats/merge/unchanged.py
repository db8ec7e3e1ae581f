"""A plan from another tool cannot say all that a program does. What it cannot say has not changed."""

from collections.abc import Collection
from datetime import date, datetime, time

from npi.formats.merge.trees import Tree, task_of
from npi.model.base import Frozen
from npi.model.duration import Duration
from npi.model.links import Link

_ENDS_OF_A_DAY = (time(8), time(17))


def filled_in(file: Tree, base: Tree, carried: Collection[str], minutes_per_day: int) -> Tree:
    """Takes from the base each setting and task field that the file has no place for, or only respells."""
    known = base.get("tasks", {})
    tasks = {
        task_id: _task(fields, known[task_id], carried, minutes_per_day) if task_id in known else fields
        for task_id, fields in file["tasks"].items()
    }
    calendars = base.get("calendars", {}) | file.get("calendars", {})  # other tasks may use an old one
    return base | file | {"tasks": tasks} | ({"calendars": calendars} if calendars else {})


def _task(file: Tree, base: Tree, carried: Collection[str], minutes_per_day: int) -> Tree:
    fields = {key: value for key, value in base.items() if key not in carried} | file
    if fields == base:
        return fields

    def same(key: str, one: object, other: object) -> bool:
        values = (getattr(task_of("any", {key: each}), key) for each in (one, other))
        return len({_meaning(value, minutes_per_day) for value in values}) == 1

    for key in (fields.keys() & base.keys()) - {"after", "servers"}:
        if fields[key] != base[key] and same(key, fields[key], base[key]):
            fields[key] = base[key]
    if "kind" in fields and {fields.get("estimate"), base.get("estimate")} == {"0d", None}:
        fields = {key: value for key, value in fields.items() if key != "estimate"}
        fields |= {"estimate": "0d"} if "estimate" in base else {}
    if "after" in fields:
        was = base.get("after", {})
        fields["after"] = {
            name: was[name] if name in was and same("after", {name: links}, {name: was[name]}) else links
            for name, links in fields["after"].items()
        }
    return fields


def _meaning(value: object, minutes_per_day: int) -> object:
    """`1w` is `5d`, a day is its 08:00 or 17:00, and a link needs no reason."""
    if isinstance(value, Duration):
        return value if value.unit == "%" else (value.minutes(minutes_per_day), value.elapsed)
    if isinstance(value, datetime) and value.time() in _ENDS_OF_A_DAY:
        return date(value.year, value.month, value.day)
    if isinstance(value, Link):
        value = value[:3]
    if isinstance(value, Frozen):
        value = tuple(vars(value).values())
    return tuple(_meaning(each, minutes_per_day) for each in value) if isinstance(value, tuple) else value
