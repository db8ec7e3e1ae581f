"""What differs between two versions of a list of tasks, or of risks.

Revisions of a plan share their unchanged tasks, so these compare identities and read only what differs.
"""

from collections.abc import Iterable, Sequence
from itertools import compress, count
from operator import is_not
from typing import Protocol, TypeVar

from npi.model.plan.order import out_of_order


class _HasId(Protocol):
    @property
    def id(self) -> str: ...


_Item = TypeVar("_Item", bound=_HasId)


def changed_positions(old: Sequence[_Item], new: Sequence[_Item]) -> tuple[list[int], list[int]]:
    """Those to remove from `old` and those to insert from `new`. The rest are the same, in the same order."""
    if len(old) == len(new):
        replaced = [] if old is new else list(compress(count(), map(is_not, old, new)))
        if all(old[n].id == new[n].id for n in replaced):
            return replaced, replaced
    shorter = min(len(old), len(new))
    head = _first_difference(old, new, shorter)
    tail = min(_first_difference(reversed(old), reversed(new), shorter), shorter - head)
    before, after = (list(map(id, tasks[head : len(tasks) - tail])) for tasks in (old, new))
    position = dict(zip(before, count(head)))
    kept = list(map(position.__getitem__, filter(position.__contains__, after)))
    removed = sorted(set(range(head, len(old) - tail)).difference(kept) | out_of_order(kept))
    for number in removed:
        position.pop(before[number - head], None)
    return removed, [number for number, task in enumerate(after, head) if task not in position]


def changed_tasks(old: Sequence[_Item], new: Sequence[_Item]) -> list[tuple[_Item | None, _Item]]:
    """Each task that is new, changed or moved, after what it was."""
    removed, inserted = changed_positions(old, new)
    before = {old[n].id: old[n] for n in removed}
    return [(before.get(new[n].id), new[n]) for n in inserted]


def _first_difference(old: Iterable[_Item], new: Iterable[_Item], default: int) -> int:
    return next(compress(count(), map(is_not, old, new)), default)
