"""What the graph needs to know of a program's tasks, kept so that an edit need not read them all again."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from itertools import count
from operator import attrgetter

from npi.model.plan.duration import ZERO
from npi.model.plan.graph_ids import bug_node
from npi.model.plan.links import Link
from npi.model.plan.positions import regrouped, spliced_positions
from npi.model.plan.task_changes import MAX_SPLICED, changed_positions
from npi.model.plan.tasks import Task, replaced_tasks

Cell = tuple[str | None, str | None]
"""A phase and an axis."""

_placement = attrgetter("id", "active", "parent", "phase", "axis")
_family = attrgetter("parent", "active")


@dataclass(frozen=True)
class TaskIndex:
    """A detail task is an active task that is not the summary of another."""

    tasks: tuple[Task, ...]
    positions: Mapping[str, int]
    active: Set[str]
    phases: Counter[str | None]
    """Those of the active tasks."""
    children: Counter[tuple[str | None, bool]]
    """How many tasks each parent has, active and not."""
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
    bug_ids: frozenset[str]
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
    """`like` is any earlier index. It never changes the result, but saves reading the unchanged tasks."""
    if not like:
        return _indexed(tasks, Counter(map(_family, tasks)))
    replaced = replaced_tasks(like.tasks, tasks)
    if replaced is None or any(_placement(old) != _placement(new) for old, new in replaced):
        return _rearranged(like, tasks)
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


def _rearranged(like: TaskIndex, tasks: tuple[Task, ...]) -> TaskIndex:
    """Takes away the index of the tasks that went, and adds that of those that came."""
    removed, inserted = changed_positions(like.tasks, tasks)
    if len(removed) + len(inserted) > MAX_SPLICED:
        return index_tasks(tasks)
    gone, come = [like.tasks[n] for n in removed], [tasks[n] for n in inserted]
    placed = {tasks[n].id: n for n in inserted}
    if len(placed) < len(inserted) or len(like.positions) < len(like.tasks):
        return index_tasks(tasks)  # an id is repeated
    positions = spliced_positions(like.positions, removed, placed)
    children = like.children - Counter(map(_family, gone)) + Counter(map(_family, come))
    # A task that gains its first child, or loses its last, is indexed again too.
    if turned := {name for name, _ in children.keys() ^ like.children.keys()} - {task.id for task in come}:
        also = [tasks[positions[name]] for name in turned if name and name in positions]
        gone, come = gone + also, come + also
    old, new = _indexed(tuple(gone), like.children), _indexed(tuple(come), children)
    parents = {name: parent for name, parent in like.parents.items() if name not in old.parents}
    work = regrouped(like.work, old.work, new.work, positions)
    return TaskIndex(
        tasks,
        positions,
        _exchanged(like.active, old.active, new.active),
        like.phases - old.phases + new.phases,
        children,
        new.summaries,
        {**parents, **new.parents},
        work,
        _exchanged(like.open_details, old.open_details, new.open_details),
        like.open_by_cell - old.open_by_cell + new.open_by_cell,
        like.open_by_parent - old.open_by_parent + new.open_by_parent,
        (like.bug_ids - old.bug_ids) | new.bug_ids,
        {cell: links for cell, links in like._links.copy().items() if work.get(cell) is like.work.get(cell)},
    )


def _exchanged(names: Set[str], gone: Set[str], come: Set[str]) -> Set[str]:
    if gone == come:
        return names
    exchanged = set(names)
    exchanged -= gone
    exchanged |= come
    return exchanged


def _indexed(tasks: tuple[Task, ...], children: Counter[tuple[str | None, bool]]) -> TaskIndex:
    """`children` are those of the whole program, of which these may be only some tasks."""
    summaries, all_parents = {name for name, active in children if active}, {name for name, _ in children}
    work: dict[Cell, list[str]] = defaultdict(list)
    ids, outline, active, phases, left, cells, above = [], {}, set(), [], [], [], []
    for task in tasks:
        name, is_active, parent, phase, axis = _placement(task)
        ids.append(name)
        if name in all_parents:
            outline[name] = parent
        if not is_active:
            continue
        active.add(name)
        phases.append(phase)
        if name not in summaries:
            if phase:
                work[phase, axis].append(name)
            if not task.finished:
                left.append(name)
                cells.append((phase, axis))
                above.append(parent)
    counts = Counter(cells), Counter(above)
    prefix = bug_node("")
    bug_ids = frozenset(name for name in ids if name.startswith(prefix))
    return TaskIndex(
        tasks,
        dict(zip(ids, count())),
        active,
        Counter(phases),
        children,
        summaries,
        outline,
        dict(work),
        set(left),
        *counts,
        bug_ids,
    )
