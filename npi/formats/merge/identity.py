"""Which row of a file is which task of an earlier import."""

from collections import defaultdict, deque
from collections.abc import Collection, Hashable, Mapping, Sequence
from itertools import count

from npi.formats.merge.trees import Tree
from npi.model.plan.tasks import Task


def shares_most_tasks(tasks: Sequence[Task], earlier: Tree) -> bool:
    """By their names, since two unrelated plans both number their rows from 1."""
    new = {task.title for task in tasks}
    old = {fields.get("name", task_id) for task_id, fields in earlier.items()}
    return 2 * len(new & old) > min(len(new), len(old))


def ids_mean_other_tasks(tasks: Sequence[Task], held: Tree) -> bool:
    """Most ids that both have go with another name. A few may be renamed tasks, unless they are numbers."""
    shared = [task for task in tasks if task.name and held.get(task.id, {}).get("name")]
    renamed = [task for task in shared if task.name != held[task.id]["name"]]
    only_numbers = len(tasks) > 1 and all(task.id.isdigit() for task in renamed)
    return 2 * len(renamed) > len(shared) and (len(shared) > 2 or only_numbers)


def numbered_rows(tasks: Tree, prefix: str) -> Tree:
    """The tasks whose id is that prefix and a number."""
    return {
        task_id: fields
        for task_id, fields in tasks.items()
        if task_id.startswith(prefix) and task_id.removeprefix(prefix).isdigit()
    }


def stable_ids(tasks: Sequence[Task], earlier: Tree, taken: Collection[str], prefix: str) -> dict[str, str]:
    """For ids that are row numbers: each row's id at the last import, or else one that is not in use."""
    names = {task.id: task.name for task in tasks}
    old_names = {task_id: fields.get("name", "") for task_id, fields in earlier.items()}
    with_parents = {task.id: (task.name, names.get(task.parent or "")) for task in tasks}
    old_with_parents = {
        task_id: (old_names[task_id], old_names.get(fields.get("parent")))
        for task_id, fields in earlier.items()
    }
    found: dict[str, str] = {}
    _pair(found, with_parents, old_with_parents)
    _pair(found, names, old_names)
    _pair_renamed(found, list(names), list(earlier))
    used = {*taken, *earlier}
    numbers = (f"{prefix}{number}" for number in count(len(earlier) + 1))
    unused = (task_id for task_id in numbers if task_id not in used and task_id not in names)
    for row in names:
        if row not in found:
            found[row] = next(unused) if row in used else row
    return found


def _pair(found: dict[str, str], new_keys: Mapping[str, Hashable], old_keys: Mapping[str, Hashable]) -> None:
    """Rows with equal keys pair off in their order."""
    waiting: dict[Hashable, deque[str]] = defaultdict(deque)
    paired = set(found.values())
    for task_id, key in old_keys.items():
        if task_id not in paired:
            waiting[key].append(task_id)
    for row, key in new_keys.items():
        if row not in found and (alike := waiting.get(key)):
            found[row] = alike.popleft()


def _pair_renamed(found: dict[str, str], rows: list[str], old_ids: list[str]) -> None:
    """Between the same two neighbours, as many rows as before are the same rows with new names."""
    old_gaps = _gaps(old_ids, {task_id: task_id for task_id in found.values()})
    for neighbours, unpaired in _gaps(rows, found).items():
        if len(unpaired) == len(old_gaps.get(neighbours, ())):
            found.update(zip(unpaired, old_gaps[neighbours], strict=True))


def _gaps(rows: list[str], paired: Mapping[str, str]) -> dict[tuple[str, str], list[str]]:
    """Each run of unpaired rows, by the old ids of the rows above and below it. An end of the table is ""."""
    gaps: dict[tuple[str, str], list[str]] = {}
    above = ""
    run: list[str] = []
    for row in rows:
        if row in paired:
            gaps[above, paired[row]] = run
            above, run = paired[row], []
        else:
            run.append(row)
    gaps[above, ""] = run
    return gaps
