"""Which row of a file is which task of an earlier import."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Sequence
from itertools import count

from npi.formats.merge.trees import Tree
from npi.model.plan import Task


def shares_most_tasks(tasks: Sequence[Task], earlier: Tree) -> bool:
    """By their names, since two unrelated plans both number their rows from 1."""
    new = {task.title for task in tasks}
    old = {fields.get("name", task_id) for task_id, fields in earlier.items()}
    return bool(old) and 2 * len(new & old) >= max(1, min(len(new), len(old)))


def ids_mean_other_tasks(tasks: Sequence[Task], held: Tree) -> bool:
    names = [(task.name, held[task.id].get("name")) for task in tasks if task.id in held]
    named = [new == old for new, old in names if new and old]
    return len(named) > 2 and 2 * sum(named) < len(named)


def stable_ids(tasks: Sequence[Task], earlier: Tree, taken: Collection[str], prefix: str) -> dict[str, str]:
    """For ids that are row numbers: each row's id at the last import, or else one that was never used."""
    names = {task.id: task.name for task in tasks}
    old_names = {task_id: fields.get("name", "") for task_id, fields in earlier.items()}
    old_parents = {task_id: old_names.get(fields.get("parent")) for task_id, fields in earlier.items()}
    found: dict[str, str] = {}
    _pair(
        found,
        tasks,
        earlier,
        lambda t: (t.name, names.get(t.parent or "")),
        lambda i: (old_names[i], old_parents[i]),
    )
    _pair(found, tasks, earlier, lambda task: task.name, old_names.__getitem__)
    _pair_renamed(found, tasks, list(earlier))
    used = {*taken, *earlier}
    fresh = (
        name for n in count(len(earlier) + 1) if (name := f"{prefix}{n}") not in used and name not in names
    )
    return {task.id: found.get(task.id) or (next(fresh) if task.id in used else task.id) for task in tasks}


def _pair(
    found: dict[str, str],
    tasks: Sequence[Task],
    earlier: Tree,
    new_key: Callable[[Task], Hashable],
    old_key: Callable[[str], Hashable],
) -> None:
    """Rows with equal keys pair off in their order."""
    waiting: dict[Hashable, deque[str]] = defaultdict(deque)
    paired = set(found.values())
    for task_id in earlier:
        if task_id not in paired:
            waiting[old_key(task_id)].append(task_id)
    for task in tasks:
        if task.id not in found and (alike := waiting.get(new_key(task))):
            found[task.id] = alike.popleft()


def _pair_renamed(found: dict[str, str], tasks: Sequence[Task], old_ids: list[str]) -> None:
    """Between the same two neighbours, as many rows as before are the same rows with new names."""
    paired = set(found.values())
    old = _gaps([(task_id, task_id if task_id in paired else None) for task_id in old_ids])
    for neighbours, rows in _gaps([(task.id, found.get(task.id)) for task in tasks]).items():
        if len(rows) == len(old.get(neighbours, ())):
            found.update(zip(rows, old[neighbours], strict=True))


def _gaps(rows: list[tuple[str, str | None]]) -> dict[tuple[str, str], list[str]]:
    gaps: dict[tuple[str, str], list[str]] = {}
    above, run = "", list[str]()
    for row, known_as in [*rows, ("", "")]:
        if known_as is None:
            run.append(row)
        else:
            gaps[above, known_as], above, run = run, known_as, []
    return gaps
