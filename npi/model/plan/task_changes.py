"""What differs between two versions of a list of tasks, or of risks.

Revisions of a plan share their unchanged tasks, so these compare identities and read only what differs.
"""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from npi.model.plan.identities import differing, identities
from npi.model.plan.order import out_of_order

MAX_SPLICED = 2000
"""With more changed positions than this, it is quicker to read every task."""


class _HasId(Protocol):
    @property
    def id(self) -> str: ...


_Item = TypeVar("_Item", bound=_HasId)
_Value = TypeVar("_Value")


def changed_positions(old: Sequence[_Item], new: Sequence[_Item]) -> tuple[list[int], list[int]]:
    """Those to remove from `old` and those to insert from `new`. The rest are the same, in the same order."""
    if len(old) == len(new):
        replaced = differing(old, new)
        if all(old[n].id == new[n].id for n in replaced):
            return replaced, replaced
    before, after = identities(old), identities(new)
    head = _common_length(before, after)
    tail = _common_length(before[head:][::-1], after[head:][::-1])
    before, after = before[head : len(old) - tail], after[head : len(new) - tail]
    _, sources, targets = np.intersect1d(before, after, return_indices=True)
    source_of = np.full(len(after), -1)
    source_of[targets] = sources
    kept = source_of[source_of >= 0]
    stays = np.zeros(len(before) + 1, dtype=np.bool_)  # the last is for what has no source
    stays[kept] = True
    stays[_moved(kept)] = False
    removed, inserted = (head + np.flatnonzero(~each) for each in (stays[:-1], stays[source_of]))
    return removed.tolist(), inserted.tolist()


def changed_tasks(old: Sequence[_Item], new: Sequence[_Item]) -> list[tuple[_Item | None, _Item]]:
    """Each task that is new, changed or moved, after what it was."""
    removed, inserted = changed_positions(old, new)
    before = {old[n].id: old[n] for n in removed}
    return [(before.get(new[n].id), new[n]) for n in inserted]


def spliced(
    values: Sequence[_Value], removed: Sequence[int], inserted: Iterable[tuple[int, _Value]]
) -> list[_Value]:
    """A copy with those `changed_positions`, of which each inserted one has its value. They should be few."""
    copied = list(values)
    for number in reversed(removed):
        del copied[number]
    for number, value in inserted:
        copied.insert(number, value)
    return copied


def _common_length(old: NDArray[np.uintp], new: NDArray[np.uintp]) -> int:
    shorter = min(len(old), len(new))
    return int(np.append(old[:shorter] != new[:shorter], True).argmax())


def _moved(kept: NDArray[np.int64]) -> list[int]:
    """As `out_of_order`, which need not see the numbers that all others are on the right side of."""
    settled = (kept == np.maximum.accumulate(kept)) & (kept == np.minimum.accumulate(kept[::-1])[::-1])
    return list(out_of_order(kept[~settled].tolist()))
