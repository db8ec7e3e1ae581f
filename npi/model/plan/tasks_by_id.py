"""Looking things up among a plan's tasks, without reading them all again after each edit."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from itertools import compress, count
from operator import attrgetter, not_
from typing import Any, TypeVar

from propcache.api import cached_property

from npi.model.plan.order import in_outline_order
from npi.model.plan.positions import regrouped, spliced_positions
from npi.model.plan.task_changes import MAX_SPLICED, changed_positions, spliced
from npi.model.plan.tasks import Task

_Value = TypeVar("_Value")
_id, _parent = attrgetter("id"), attrgetter("parent")


def _folded_name(task: Task) -> str:
    return task.name.casefold()


def _predecessors(task: Task) -> tuple[str, ...]:
    return tuple([link.predecessor for link in task.after])


def _grouped(parents: Iterable[tuple[str, str | None]]) -> dict[str | None, list[str]]:
    children = defaultdict(list)
    for name, parent in parents:
        children[parent].append(name)
    return dict(children)


_MADE_FROM: dict[str, set[Callable[[Task], Any]]] = {
    "numbered": {_id, _parent},
    "_children": {_id, _parent},
    "_names": {_folded_name},
}
"""The columns behind each cached property."""


class TasksById(Mapping[str, Task]):
    """It reads a field of every task when it first needs it. Nothing that it returns may be changed."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self.tasks = tasks
        self._columns: dict[Callable[[Task], Any], list[Any]] = {}
        self._waiting: tuple[Set[str], list[str]] = frozenset(), []

    def __getitem__(self, task_id: str) -> Task:
        return self.tasks[self.positions[task_id]]

    def __contains__(self, task_id: object) -> bool:
        return task_id in self.positions

    def __iter__(self) -> Iterator[str]:
        return iter(self.positions)

    def __len__(self) -> int:
        return len(self.tasks)

    def for_tasks(self, tasks: Sequence[Task]) -> "TasksById":
        """As `TasksById(tasks)`. It takes over what has been read of the tasks that both have."""
        new, (removed, inserted) = TasksById(tasks), changed_positions(self.tasks, tasks)
        if len(removed) + len(inserted) > MAX_SPLICED:
            return new
        same = set()
        for read, column in self._columns.copy().items():
            values = [(n, read(tasks[n])) for n in inserted]
            if values == [(n, column[n]) for n in removed]:
                same.add(read)
            new._columns[read] = column if read in same else spliced(column, removed, values)
        known = vars(self).copy()
        vars(new).update({key: known[key] for key in known.keys() & _MADE_FROM if _MADE_FROM[key] <= same})
        placed = {tasks[n].id: n for n in inserted}
        if "positions" in known:
            vars(new)["positions"] = spliced_positions(self.positions, removed, placed)
        if "_children" in known and "_children" not in vars(new):
            gone = _grouped((self.tasks[n].id, self.tasks[n].parent) for n in removed)
            come = _grouped((tasks[n].id, tasks[n].parent) for n in inserted)
            vars(new)["_children"] = regrouped(self._children, gone, come, new.positions)
        return new

    @property
    def ids(self) -> list[str]:
        return self._column(_id)

    @cached_property
    def positions(self) -> Mapping[str, int]:
        return dict(zip(self.ids, count()))

    @cached_property
    def numbered(self) -> list[str]:
        """The ids in the order of the outline."""
        return self.with_all_under(self.children(None))

    def with_all_under(self, roots: Sequence[str]) -> list[str]:
        return in_outline_order(roots, self._children)

    def children(self, parent: str | None) -> Sequence[str]:
        return self._children.get(parent, ())

    def called(self, name: str) -> list[str]:
        """The ids of the tasks with that name, which is in folded case."""
        if name not in self._names:
            return []
        return list(compress(self.ids, map(name.__eq__, self._column(_folded_name))))

    def waiting_for(self, names: Set[str]) -> list[str]:
        """The last answer is kept, since a removal is planned and then checked."""
        asked, found = self._waiting
        if asked != names:
            found = list(compress(self.ids, map(not_, map(names.isdisjoint, self._column(_predecessors)))))
            self._waiting = frozenset(names), found
        return found

    @cached_property
    def _children(self) -> dict[str | None, list[str]]:
        return _grouped(zip(self.ids, self._column(_parent), strict=True))

    @cached_property
    def _names(self) -> Set[str]:
        return set(self._column(_folded_name))

    def _column(self, read: Callable[[Task], _Value]) -> list[_Value]:
        if read not in self._columns:
            self._columns[read] = list(map(read, self.tasks))
        return self._columns[read]
