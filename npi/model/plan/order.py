"""The order of a plan's tasks. Tasks that share a summary are shown in the order in which they are listed."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence

from npi.model.plan.tasks import Task

TOP = ""
"""Stands for the place above the first task."""


def in_outline_order(roots: Sequence[str], children: Mapping[str | None, Sequence[str]]) -> list[str]:
    """Each root, followed by all that is under it."""
    ordered, waiting = [], list(reversed(roots))
    while waiting:
        ordered.append(name := waiting.pop())
        if name in children:
            waiting += reversed(children[name])
    return ordered


def reordered(tasks: Sequence[Task], positions: Mapping[str, int], below: Mapping[str, str]) -> list[Task]:
    """Lists each task in `below` after the one that it names. If that one is not there, it comes last."""
    marks = sorted(positions[name] for name in {*below, *below.values()} if name in positions)
    followers: dict[str, list[Task]] = defaultdict(list)
    for task in (tasks[n] for n in marks if tasks[n].id in below):
        followers[below[task.id]].append(task)
    ordered: list[Task] = []

    def follow(name: str) -> None:
        waiting = followers.pop(name, [])[::-1]
        while waiting:
            ordered.append(task := waiting.pop())
            waiting += followers.pop(task.id, [])[::-1]

    follow(TOP)
    done = 0
    for n in marks:
        moves = tasks[n].id in below
        ordered += tasks[done : n + (not moves)]
        done = n + 1
        if not moves:
            follow(tasks[n].id)
    ordered += tasks[done:]
    for name in sorted(followers, key=below.__contains__):  # first those whose task is not there
        follow(name)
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
