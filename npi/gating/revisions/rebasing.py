"""Applying a proposal after other revisions have landed, without losing either."""

from collections.abc import Mapping
from typing import Any

from npi.model.diagnostics import Refused
from npi.model.program.program import Program

_LISTS_BY_ID = ("tasks", "criteria", "product_groups", "axes", "risks")


def rebased(base: Program, proposed: Program, current: Program) -> Program:
    """What `proposed` changed in `base`, done to `current`."""
    fields = {}
    for key in Program.model_fields:
        was, ours, theirs = (getattr(program, key) for program in (base, proposed, current))
        if key in _LISTS_BY_ID and was not in (ours, theirs):
            by_id = ({item.id: item for item in items} for items in (was, ours, theirs))
            fields[key] = _merged_items(key, *by_id)
        else:
            fields[key] = _merged(f"`{key}`", was, ours, theirs)
    return current.model_copy(update=fields)


def _merged_items(
    key: str, was: Mapping[str, Any], ours: Mapping[str, Any], theirs: Mapping[str, Any]
) -> tuple[Any, ...]:
    items = (
        _merged(f'"{name}" in `{key}`', was.get(name), ours.get(name), theirs.get(name))
        for name in {**ours, **theirs}
    )
    return tuple(item for item in items if item is not None)


def _merged(what: str, was: Any, ours: Any, theirs: Any) -> Any:
    if was not in (ours, theirs) and ours != theirs:
        raise Refused(f"A later revision has also changed {what}. Reject this proposal, and make it again.")
    return theirs if ours == was else ours
