"""The part of a network that lengths and progress do not change: its outline, hubs and links."""

from collections.abc import Sequence
from datetime import date
from typing import Literal, NamedTuple

import numpy as np

from npi.model.diagnostics import Diagnostic, NotFound
from npi.model.plan.links import LinkType
from npi.model.plan.tasks import Plan, Task
from npi.model.plan.worktime import NEVER, ROUND_THE_CLOCK, Ints, WorkTime
from npi.schedule.network.constraints import Limits, TaskContext, summary_limits, unused_constraint
from npi.schedule.network.network import ELAPSED_CALENDAR, PROJECT_CALENDAR, Role, batches
from npi.schedule.network.outline import ABSENT, NO_PARENT, LinkColumns, Outline, ints

PLAN_FIELDS = ("start", "minutes_per_day", "calendar", "calendars")
TASK_FIELDS = ("id", "active", "parent", "calendar", "after")
"""With the dates of summaries, these are all that a structure is built from."""

Hub = Literal["starts after", "finishes after", "first start"]


class Lags(NamedTuple):
    """The edges that have a lag."""

    edge: Ints
    predecessor: Ints
    minutes: Ints
    calendar: Ints
    share: np.ndarray
    """Of the predecessor's length, for a percent lag."""


class Structure:
    """It holds no plan and no task, and never changes once built, so many networks can share it.

    Its nodes are the tasks and then the hubs. Its edges are the plan's links and then the implied ones.
    """

    def __init__(
        self, plan: Plan, tasks: Sequence[Task], outline: Outline, status_date: date | None, pins_hold: bool
    ) -> None:
        self.status_date, self.pins_hold, self.minutes_per_day = status_date, pins_hold, plan.minutes_per_day
        specs = (plan.calendar, ROUND_THE_CLOCK, *plan.calendars.values())
        self.calendars = tuple(WorkTime(spec, plan.start) for spec in specs)
        as_start = self.calendars[PROJECT_CALENDAR].as_start
        self.start = as_start(plan.start)
        self.status = max(self.start, as_start(status_date)) if status_date else None
        self.outline, self.index, self.office = outline, outline.index, outline.office
        self.parent = np.maximum(outline.parent, NO_PARENT)
        self.limits: dict[int, Limits] = {}
        """Those of every summary and hub."""
        self.hubs: dict[tuple[int, Hub], int] = {}
        self.warnings: list[Diagnostic] = []
        children = np.flatnonzero(self.parent >= 0)
        families = [children[batch] for batch in batches(self.parent[children]) if batch.size]
        families.sort(key=lambda family: family[0])
        self._children: dict[int, list[int]] = {int(self.parent[each[0]]): each.tolist() for each in families}
        self.summary = np.zeros(len(tasks), dtype=np.bool_)
        self.summary[list(self._children)] = True
        self._implied: list[tuple[int, int, LinkType]] = []
        self._add_summaries(tasks)
        self._check_links(plan, tasks)
        self._add_edges(np.concatenate([children[:0], *families]))
        self.hub_task = ints(task for task, _ in self.hubs)
        self.hub_role = ints(Role.FIRST_START if kind == "first start" else Role.HUB for _, kind in self.hubs)
        self.summary_due = self._summary_deadlines()
        """By task: the earliest deadline of the summaries above it, as a wall time."""
        del self._children, self._implied

    def context(self, task: int, elapsed: bool = False) -> TaskContext:
        office = int(self.office[task])
        own = ELAPSED_CALENDAR if elapsed else office
        calendars = self.calendars[own], self.calendars[office]
        return TaskContext(own, *calendars, self.minutes_per_day, self.status, self.pins_hold)

    def _add_summaries(self, tasks: Sequence[Task]) -> None:
        for summary in self._children:
            self.limits[summary] = summary_limits(tasks[summary], self.context(summary))
            self.warnings += unused_constraint(tasks[summary])
        for summary in self._children:
            if (limits := self.limits[summary]).children_floor > -NEVER:
                start = -NEVER if limits.anchored else self.context(summary).tick(self.start)
                self.limits[self._hub(summary, "starts after")].start_floor = max(
                    limits.children_floor, start
                )

    def _summary_deadlines(self) -> Ints:
        due = np.full_like(self.parent, NEVER)
        reached = [(summary, NEVER) for summary in self._children if self.parent[summary] < 0]
        for summary, wall in reached:
            if (limits := self.limits[summary]).late_finish_cap < NEVER:
                wall = min(wall, self.calendars[limits.calendar].wall(limits.late_finish_cap))
            if wall < NEVER:
                due[self._children[summary]] = wall
            reached += ((child, wall) for child in self._children.keys() & self._children[summary])
        return due

    def _check_links(self, plan: Plan, tasks: Sequence[Task]) -> None:
        """A link from an inactive task is left out; one from an unknown task is an error."""
        if (absent := self.outline.links.source == ABSENT).any():
            inactive = {task.id for task in plan.tasks if not task.active}
            for holder in np.unique(self.outline.link_holders[absent]).tolist():
                for link in tasks[holder].after:
                    if link.predecessor not in self.index and link.predecessor not in inactive:
                        raise NotFound("task", link.predecessor, self.index)

    def _add_edges(self, children: Ints) -> None:
        self.link = np.flatnonzero(self.outline.links.source != ABSENT)
        """For each edge that a link declares, the link's position among the plan's."""
        links = self.outline.links
        if len(self.link) < len(links.source):
            links = LinkColumns._make(column[self.link] for column in links)
        source, target = links.source.copy(), self.outline.link_holders[self.link]
        from_finish, to_finish, lagged = links.from_finish, links.to_finish, np.flatnonzero(links.has_lag)
        calendar = np.where(links.elapsed[lagged], ELAPSED_CALENDAR, self.office[target[lagged]])
        self.lags = Lags(lagged, source[lagged], links.minutes[lagged], calendar, links.share[lagged])
        reads_start = ~from_finish | (links.share != 0)
        for edge in np.flatnonzero(self.summary[target] | (self.summary[source] & reads_start)).tolist():
            before, after = int(source[edge]), int(target[edge])
            if not from_finish[edge]:
                source[edge] = self._hub(before, "first start")
            target[edge] = self._hub(after, "finishes after" if to_finish[edge] else "starts after")
            if links.share[edge]:
                self._hub(before, "first start")  # a summary's length is measured from there
        sources, targets, kinds = zip(*self._implied, strict=True) if self._implied else [()] * 3
        ends = np.array([end == "F" for kind in kinds for end in kind], dtype=np.bool_)
        self.source = np.concatenate([source, children, ints(sources)])
        self.target = np.concatenate([target, self.parent[children], ints(targets)])
        self.from_finish = np.concatenate([from_finish, np.ones(len(children), np.bool_), ends[0::2]])
        self.to_finish = np.concatenate([to_finish, np.zeros(len(children), np.bool_), ends[1::2]])

    def _hub(self, task: int, kind: Hub) -> int:
        """Joins a summary's links to its children, so that n links and m children need n + m edges."""
        unwired: list[int] = []
        top = self._hub_node(task, kind, unwired)
        for parent in unwired:
            outer = self.hubs[parent, kind]
            for child in self._children[parent]:
                inner = self._hub_node(child, kind, unwired)
                if kind == "first start":
                    self._implied.append((inner, outer, "SS"))
                else:
                    self._implied.append((outer, inner, "FF" if kind == "finishes after" else "FS"))
        return top

    def _hub_node(self, task: int, kind: Hub, unwired: list[int]) -> int:
        if task not in self._children:
            return task
        if (task, kind) not in self.hubs:
            unwired.append(task)
            self.hubs[task, kind] = node = len(self.parent) + len(self.hubs)
            self.limits[node] = limits = Limits(self.limits[task].calendar)
            if kind == "first start" and (typed := self.limits[task].typed_start) is not None:
                limits.start_ceiling, limits.ignores_predecessors = self.context(task).tick(typed), True
        return self.hubs[task, kind]
