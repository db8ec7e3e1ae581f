"""The order of a plan's tasks. Tasks that share a summary are shown in the order in which they are listed."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from npi.model.plan.tasks import Task

TOP = ""
"""Stands for the place above the first task."""


def positions_of(tasks: Sequence[Task]) -> dict[str, int]:
    return {task.id: n for n, task in enumerate(tasks)}


def children_of(tasks: Iterable[Task]) -> dict[str | None, list[Task]]:
    children = defaultdict(list)
    for task in tasks:
        children[task.parent].append(task)
    return children


def in_outline_order(roots: Sequence[Task], children: Mapping[str | None, Sequence[Task]]) -> list[Task]:
    """Each root, followed by all that is under it."""
    ordered, waiting = [], list(reversed(roots))
    while waiting:
        ordered.append(task := waiting.pop())
        waiting += reversed(children.get(task.id, ()))
    return ordered


def reordered(tasks: Sequence[Task], below: Mapping[str, str]) -> list[Task]:
    """Lists each task in `below` after the one that it names. If that one is not there, it comes last."""
    followers: dict[str | None, list[Task]] = defaultdict(list)
    staying: list[Task] = []
    for task in tasks:
        (followers[below[task.id]] if task.id in below else staying).append(task)
    ordered, waiting = [], [*followers.pop(TOP, ()), *staying][::-1]
    while waiting or followers:
        waiting = waiting or followers.pop(next(iter(followers)))[::-1]
        ordered.append(task := waiting.pop())
        if task.id in followers:
            waiting += followers.pop(task.id)[::-1]
    return ordered


def out_of_order(numbers: Sequence[int]) -> set[int]:
    """The fewest numbers to take out so that the rest ascend: all but a longest increasing subsequence."""
    if list(numbers) == sorted(numbers):
        return set()
    ends: list[int] = []
    before: dict[int, int | None] = {}
    for number in numbers:
        length = bisect_left(ends, number)
        before[number] = ends[length - 1] if length else None
        ends[length : length + 1] = [number]
    moved = set(numbers)
    kept: int | None = ends[-1]
    while kept is not None:
        moved.remove(kept)
        kept = before[kept]
    return moved
