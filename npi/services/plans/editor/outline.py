"""The edits that indent, move, link and remove rows."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from npi.model.diagnostics import Refused
from npi.model.formatting import truncated_list
from npi.model.plan.edits import TaskEdit
from npi.model.plan.links import Link, LinkType
from npi.model.plan.order import TOP
from npi.model.plan.tasks import Task
from npi.model.plan.tasks_by_id import TasksById
from npi.services.plans.editor.cells import written_links
from npi.services.plans.editor.rows import NEW_ESTIMATE


class Outline:
    """Acts on the chosen tasks. A summary takes all that is under it along."""

    def __init__(self, tasks: TasksById, chosen: Sequence[Task]) -> None:
        self._tasks, self._chosen = tasks, chosen
        self._ids = {task.id for task in chosen}
        self._roots = [task for task in chosen if self._ids.isdisjoint(self._summaries(task.id, {}))]
        self.notes: list[str] = []

    def indent(self, summary: Task) -> list[TaskEdit]:
        """They come last under it."""
        self._check_outside(summary)
        positions = self._tasks.positions
        moves, above = list[TaskEdit](), (summary.id, *self._tasks.children(summary.id))[-1]
        for task in self._roots:
            if moves or positions[task.id] < positions[above]:
                moves.append(TaskEdit(id=task.id, below=above))
            above = task.id
        return [*self._under({task.id: summary.id for task in self._roots}), *moves]

    def outdent(self) -> list[TaskEdit]:
        """Each comes to stand after its former summary."""
        inner = [(task, self._tasks[task.parent]) for task in self._roots if task.parent]
        if not inner:
            raise Refused("Those rows are not under a summary.")
        positions, moves, last = self._tasks.positions, [], dict[str, str]()
        for task, summary in inner:
            above = last.get(summary.id, summary.id)
            between = range(positions[above] + 1, positions[task.id])
            if positions[task.id] < positions[above] or any(
                positions[each] in between for each in self._tasks.children(summary.parent)
            ):
                moves.append(TaskEdit(id=task.id, below=above))
            last[summary.id] = task.id
        return [*self._under({task.id: summary.parent for task, summary in inner}), *moves]

    def move(self, beside: Task, after: bool) -> list[TaskEdit]:
        self._check_outside(beside)
        moving = [task.id for task in self._roots]
        earlier = self._tasks.ids[: self._tasks.positions[beside.id] + after]
        above = next((name for name in reversed(earlier) if name not in self._ids), TOP)
        moves = (TaskEdit(id=name, below=below) for below, name in pairwise((above, *moving)))
        return [
            *self._under({task.id: beside.parent for task in self._roots if task.parent != beside.parent}),
            *moves,
        ]

    def remove(self, with_children: bool) -> list[TaskEdit]:
        """Children that are kept move up to the nearest summary that stays."""
        tasks = self._tasks
        gone = set(tasks.with_all_under([task.id for task in self._roots])) if with_children else self._ids
        edits = [TaskEdit(id=name, action="remove") for name in sorted(gone)]
        for child in (child for name in gone for child in tasks.children(name) if child not in gone):
            parent = next((name for name in self._summaries(child, {}) if name not in gone), None)
            edits.append(TaskEdit(id=child, fields={"parent": parent}))
        waiting = [tasks[name] for name in tasks.waiting_for(gone) if name not in gone]
        edits += (
            _linked(task, [link for link in task.after if link.predecessor not in gone]) for task in waiting
        )
        if waiting:
            titles = truncated_list([task.title for task in waiting])
            self.notes.append(f"These waited for it, and have lost that link: {titles}.")
        adopting = {edit.fields.get("parent") for edit in edits}
        return [*edits, *self._emptied(gone, adopting)]

    def link(self, kind: LinkType = "FS") -> list[TaskEdit]:
        """Links each chosen task to the one before. A summary is left out if its own tasks are chosen too."""
        summaries = {name for task in self._chosen for name in self._summaries(task.id, {})}
        chain = [task for task in self._chosen if task.id not in summaries]
        if len(chain) < 2:
            raise Refused("Choose two or more rows to link. A summary cannot be linked to its own tasks.")
        return [
            _linked(
                task, [*(each for each in task.after if each.predecessor != before.id), Link(before.id, kind)]
            )
            for before, task in pairwise(chain)
            if (before.id, kind) not in (each[:2] for each in task.after)
        ]

    def unlink(self) -> list[TaskEdit]:
        """The links among them. For one task, those to its predecessors."""
        edits = [
            _linked(task, kept)
            for task in self._chosen
            if len(
                kept := [
                    each for each in task.after if len(self._ids) > 1 and each.predecessor not in self._ids
                ]
            )
            < len(task.after)
        ]
        if not edits:
            raise Refused("There is no link to remove among those rows.")
        return edits

    def _check_outside(self, task: Task) -> None:
        if not self._ids.isdisjoint((task.id, *self._summaries(task.id, {}))):
            raise Refused("Rows cannot be moved into themselves.")

    def _summaries(self, name: str, parents: Mapping[str, str | None]) -> Iterator[str]:
        """Innermost first, once those tasks have their new parents."""
        while name in self._tasks and (parent := parents.get(name, self._tasks[name].parent)):
            yield (name := parent)

    def _under(self, parents: Mapping[str, str | None]) -> Iterator[TaskEdit]:
        """A link between a task and its own summary would be a cycle, so it goes, as in MS Project."""
        if not parents:
            return
        yield from (TaskEdit(id=name, fields={"parent": parent}) for name, parent in parents.items())
        moved = self._tasks.with_all_under(list(parents))
        pairs = {(name, summary) for name in moved for summary in self._summaries(name, parents)}
        pairs |= {(summary, name) for name, summary in pairs}
        for task in (self._tasks[name] for name in sorted({name for name, _ in pairs})):
            kept = [link for link in task.after if (task.id, link.predecessor) not in pairs]
            if len(kept) < len(task.after):
                self.notes.append(
                    f'"{task.title}" lost a link, since a task cannot wait for its own summary.'
                )
                yield _linked(task, kept)
        yield from self._emptied(set(parents), set(parents.values()))

    def _emptied(self, leaving: set[str], adopting: set[str | None]) -> Iterator[TaskEdit]:
        """A summary that loses its last task is a task again, and needs an estimate."""
        parents = {parent for each in leaving if (parent := self._tasks[each].parent)} - adopting - leaving
        for name in sorted(
            each for each in parents if each and leaving.issuperset(self._tasks.children(each))
        ):
            if (task := self._tasks[name]).estimate is None and task.kind == "task" and not task.manual:
                self.notes.append(
                    f'"{task.title}" has no tasks left under it, so it now takes {NEW_ESTIMATE}.'
                )
                yield TaskEdit(id=name, fields={"estimate": NEW_ESTIMATE})


def _linked(task: Task, links: Sequence[Link]) -> TaskEdit:
    return TaskEdit(id=task.id, fields={"after": written_links(links)})
