"""A task takes its axis, phase and group from the nearest summary that states them."""

from collections import defaultdict
from collections.abc import Sequence

from npi.model.plan import Task

INHERITED = ("axis", "phase", "group")


def with_inherited_placement(tasks: Sequence[Task]) -> tuple[Task, ...]:
    placed = list(tasks)
    children: dict[str | None, list[int]] = defaultdict(list)
    for index, task in enumerate(tasks):
        children[task.parent].append(index)
    outermost_first = children.pop(None, [])
    for index in outermost_first:
        parent = placed[index]
        for child in children.pop(parent.id, ()):
            own = vars(placed[child])
            if taken := {key: vars(parent)[key] for key in INHERITED if vars(parent)[key] and not own[key]}:
                placed[child] = placed[child].model_copy(update=taken)
            outermost_first.append(child)
    return tuple(placed)
