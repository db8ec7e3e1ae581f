"""Hierarchy that is given by order and depth."""

from collections.abc import Iterable

from npi.formats.plans.builder import Row


def nest_by_depth(rows: Iterable[Row], depths: Iterable[int]) -> None:
    """A row's parent is the nearest row above it that is less deep."""
    above: list[tuple[int, str]] = []
    for row, depth in zip(rows, depths, strict=True):
        while above and above[-1][0] >= depth:
            above.pop()
        if above:
            row["parent"] = above[-1][1]
        above.append((depth, row["id"]))


def with_descendants(ids: Iterable[str], parents: Iterable[tuple[str, str | None]]) -> set[str]:
    """`parents` pairs each task's id with its parent's."""
    children: dict[str | None, list[str]] = {}
    for task_id, parent in parents:
        children.setdefault(parent, []).append(task_id)
    found = list(ids)
    for task_id in found:
        found += children.pop(task_id, ())
    return set(found)
