"""What the graph needs to know of a program's tasks, kept so that an edit need not read them all again."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from operator import attrgetter

from npi.model.plan.duration import ZERO
from npi.model.plan.graph_ids import bug_node
from npi.model.plan.links import Link
from npi.model.plan.tasks import Task, replaced_tasks

Cell = tuple[str | None, str | None]
"""A phase and an axis."""

_placement = attrgetter("id", "active", "parent", "phase", "axis")


@dataclass(frozen=True)
class TaskIndex:
    """A detail task is an active task that is not the summary of another."""

    tasks: tuple[Task, ...]
    active: Set[str]
    phases: Set[str | None]
    """Those of the active tasks."""
    summaries: Set[str | None]
    parents: Mapping[str, str | None]
    """The parent of each task that is a parent itself."""
    work: Mapping[Cell, list[str]]
    """The ids of the detail tasks that have a phase."""
    open_details: Set[str]
    """The ids of the detail tasks with work left."""
    open_by_cell: Counter[Cell]
    open_by_parent: Counter[str | None]
    """How many detail tasks are unfinished."""
    bug_ids: frozenset[str] = frozenset()
    """The ids of tasks that are spelt like a bug's node."""
    _links: dict[Cell, tuple[Link, ...]] = field(default_factory=dict, compare=False)

    def open_summaries(self) -> set[str]:
        """The ids of the summaries above the `open_details`."""
        found: set[str] = set()
        above = {parent for parent in self.open_by_parent if parent}
        while above:
            found |= above
            above = {parent for name in above if (parent := self.parents.get(name)) and parent not in found}
        return found

    def links_from_work(self, cell: Cell, why: str) -> tuple[Link, ...]:
        """A link from each of its tasks. They are cached, so graphs that share them compare quickly."""
        links = self._links.get(cell)
        if not links or links[0].why != why:
            self._links[cell] = links = tuple(
                [Link(name, "FS", ZERO, why) for name in self.work.get(cell, ())]
            )
        return links


def index_tasks(tasks: tuple[Task, ...], like: TaskIndex | None = None) -> TaskIndex:
    """`like` is any earlier index. It never changes the result, but saves time if no task has moved."""
    replaced = replaced_tasks(like.tasks, tasks) if like else None
    if not like or replaced is None or any(_placement(old) != _placement(new) for old, new in replaced):
        return _indexed(tasks)
    index = replace(like, tasks=tasks)
    flipped = [
        new
        for old, new in replaced
        if old.finished != new.finished and new.active and new.id not in like.summaries
    ]
    if not flipped:
        return index
    by_cell, by_parent = like.open_by_cell.copy(), like.open_by_parent.copy()
    for task in flipped:
        by_cell[task.phase, task.axis] += -1 if task.finished else 1
        by_parent[task.parent] += -1 if task.finished else 1
    open_details = set(like.open_details)
    open_details ^= {task.id for task in flipped}
    return replace(index, open_details=open_details, open_by_cell=+by_cell, open_by_parent=+by_parent)


def _indexed(tasks: tuple[Task, ...]) -> TaskIndex:
    parents = {(task.parent, task.active) for task in tasks}
    summaries, all_parents = {name for name, active in parents if active}, {name for name, _ in parents}
    work: dict[Cell, list[str]] = defaultdict(list)
    outline, active, phases, left, cells, above = {}, set(), set(), [], [], []
    prefix, like_bugs = bug_node(""), []
    for task in tasks:
        name, is_active, parent, phase, axis = _placement(task)
        if name.startswith(prefix):
            like_bugs.append(name)
        if name in all_parents:
            outline[name] = parent
        if not is_active:
            continue
        active.add(name)
        phases.add(phase)
        if name not in summaries:
            if phase:
                work[phase, axis].append(name)
            if not task.finished:
                left.append(name)
                cells.append((phase, axis))
                above.append(parent)
    counts, bug_ids = (Counter(cells), Counter(above)), frozenset(like_bugs)
    return TaskIndex(tasks, active, phases, summaries, outline, dict(work), set(left), *counts, bug_ids)
