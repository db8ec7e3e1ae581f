"""A summary's length and progress are those of its tasks. In Jira and Asana, those often have none."""

from typing import Any

from npi.model.plan.duration import Duration

_Row = dict[str, Any]
_Lengths = dict[str, Duration]


def clear_summaries(rows: list[_Row]) -> tuple[_Lengths, _Lengths]:
    """By id: the lengths handed down to tasks, and the summaries' own estimates that nothing replaces."""
    children: dict[str | None, list[_Row]] = {}
    for row in rows:
        children.setdefault(row.get("parent"), []).append(row)
    top_down = list(children.get(None, ()))
    for row in top_down:
        top_down += children.get(row["id"], ())
    estimated_below: set[str | None] = set()
    for row in reversed(top_down):
        if "estimate" in row or row["id"] in estimated_below:
            estimated_below.add(row.get("parent"))
    handed_down: _Lengths = {}
    lost: _Lengths = {}
    for row in (row for row in top_down if row["id"] in children):
        row.pop("percent_complete", None)
        own = row.pop("estimate", None) or handed_down.get(row["id"])
        if own and own.amount and row["id"] not in estimated_below:
            starting = _starting_tasks(children[row["id"]])
            handed_down |= dict.fromkeys(starting, own)
            if not starting:
                lost[row["id"]] = own
    return handed_down, lost


def _starting_tasks(tasks: list[_Row]) -> list[str]:
    """The tasks that start with their summary. They take its estimate, so that it keeps its length."""
    ids = {row["id"] for row in tasks}
    return [
        row["id"]
        for row in tasks
        if row.keys().isdisjoint(("constraint", "kind", "manual"))
        and ids.isdisjoint(link.predecessor for link in row.get("after", ()))
    ]
