"""The part of a network that lengths and progress do not change: its outline, hubs and links."""

from collections.abc import Hashable, Mapping, Sequence
from datetime import date
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from npi.model.diagnostics import Diagnostic, NotFound
from npi.model.plan.links import LinkType
from npi.model.plan.staffing import (
    ELAPSED_CALENDAR,
    PROJECT_CALENDAR,
    Part,
    Staffed,
    Staffing,
    is_elapsed,
    levelling_delay,
)
from npi.model.plan.tasks import Plan, Task
from npi.model.plan.worktime import NEVER, Ints, WorkTime
from npi.schedule.network.constraints import Limits, TaskContext, summary_limits, unused_constraint
from npi.schedule.network.crews import Crews
from npi.schedule.network.network import Role, stable_order
from npi.schedule.network.outline import ABSENT, NO_PARENT, LinkColumns, Outline, ints

PLAN_FIELDS = ("start", "minutes_per_day", "calendar", "calendars", "resource_calendars", "days_off")
TASK_FIELDS = ("id", "active", "parent", "calendar", "after", "levelling_delay")
"""With the dates of summaries and each `crew_of`, these are all that a structure is built from."""

Hub = Literal["starts after", "finishes after", "first start", "delay", "parts"]
"""The last two lie before a detail task: where its levelling delay begins, and where its people begin their
parts. They take a minute, so that they wait for working time as the task would."""


class Lags(NamedTuple):
    """The edges that have a lag."""

    edge: Ints
    predecessor: Ints
    minutes: Ints
    calendar: Ints
    share: np.ndarray
    """Of the predecessor's length, for a percent lag."""


class OwnLag(NamedTuple):
    """On an edge from a task's hub to the task, or to its next hub."""

    implied: int
    task: int
    minutes: int
    calendar: int
    share: float


def _families(parent: Ints) -> tuple[Ints, dict[int, Ints]]:
    """The children, in a row and by summary. Summaries are in the order of their first children."""
    children = np.flatnonzero(parent >= 0)
    first = np.full(len(parent), len(parent))
    np.minimum.at(first, parent[children], children)
    children = children[stable_order(first[parent[children]])]
    firsts = np.flatnonzero(np.diff(parent[children], prepend=NO_PARENT))
    spans = pairwise([*firsts.tolist(), len(children)])
    return children, dict(
        zip(parent[children[firsts]].tolist(), (children[a:b] for a, b in spans), strict=True)
    )


class Structure:
    """It holds no plan and no task, and never changes once built, so many networks can share it.

    Its nodes are the tasks and then the hubs. Its edges are the plan's links and then the implied ones.
    """

    _laid_out: Mapping[Hashable, WorkTime]

    def __init__(
        self,
        plan: Plan,
        tasks: Sequence[Task],
        outline: Outline,
        status_date: date | None,
        pins_hold: bool,
        crews: Crews | None,
        like: "Structure | None" = None,
    ) -> None:
        """`crews` is None if the plan has no staffing. `like` lends its people's calendars."""
        self.status_date, self.pins_hold, self.minutes_per_day = status_date, pins_hold, plan.minutes_per_day
        self.crews, self._plan_start = crews, plan.start
        staffing = Staffing(plan, like._laid_out if like and like._plan_start == plan.start else None)
        numbers, example_of = crews.examples() if crews else (ints(()), ints(()))
        examples = [tasks[number] for number in numbers.tolist()]
        staffed = staffing.of_tasks(examples)
        self.calendars, self.added_calendars = tuple(staffing.calendars), tuple(staffing.added)
        self._laid_out = {key: self.calendars[number] for key, number in staffing.added.items()}
        as_start = self.calendars[PROJECT_CALENDAR].as_start
        self.start = as_start(plan.start)
        self.status = max(self.start, as_start(status_date)) if status_date else None
        self.outline, self.index, self.office = outline, outline.index, outline.office
        self.parent = np.maximum(outline.parent, NO_PARENT)
        self.limits: dict[int, Limits] = {}
        """Those of every summary and hub."""
        self.hubs: dict[tuple[int, Hub], int] = {}
        self.warnings: list[Diagnostic] = list(staffing.unused_days_off(examples))
        children, self._children = _families(self.parent)
        self.summary = np.zeros(len(tasks), dtype=np.bool_)
        self.summary[list(self._children)] = True
        self._implied: list[tuple[int, int, LinkType]] = []
        self._own_lags: list[OwnLag] = []
        self._passed_on: dict[int, bool] = {}
        """The implied edges that leave a manual summary, and whether each moves its target."""
        self._manual = {summary for summary in self._children if pins_hold and tasks[summary].manual}
        """In a forecast, a typed start delays the tasks below it as any summary's constraint does."""
        self.working = self.office.copy()
        """By task: the calendar that it runs on, unless it runs in elapsed time."""
        self.entries: dict[int, int] = {}
        """The hub that takes the links into a detail task's start."""
        self.delayed: set[int] = set()
        self._first_starts: dict[int, int] = {}
        self._until: dict[int, int] = {}
        if staffed:
            self._add_staffing(tasks, staffed, example_of)
        for task in np.flatnonzero(outline.has_delay & ~self.summary).tolist():
            self._add_delay(task, tasks[task])
        self._add_summaries(tasks)
        self._check_links(plan, tasks)
        self._add_edges(children)
        self.hub_task = ints(task for task, _ in self.hubs)
        self.hub_role = ints(Role.FIRST_START if kind == "first start" else Role.HUB for _, kind in self.hubs)
        self.summary_due = self._summary_deadlines()
        """By task: the earliest deadline of the summaries above it, as a wall time."""
        self.origin = self._origins(tasks)
        """By task: the typed start of the nearest manual summary above it, as a wall time; or NEVER."""
        del self._children, self._implied

    def context(self, task: int, elapsed: bool = False) -> TaskContext:
        office = int(self.office[task])
        own = ELAPSED_CALENDAR if elapsed else int(self.working[task])
        calendars = self.calendars[own], self.calendars[office]
        return TaskContext(own, *calendars, self.minutes_per_day, self.status, self.pins_hold)

    def _add_staffing(self, tasks: Sequence[Task], staffed: Mapping[int, Staffed], example_of: Ints) -> None:
        """`staffed` is by example."""
        calendar = np.full_like(example_of, -1)
        calendar[list(staffed)] = [each.calendar for each in staffed.values()]
        own = np.where(self.summary, -1, calendar[example_of])
        np.copyto(self.working, own, where=own >= 0)
        shared = np.isin(example_of, [number for number, each in staffed.items() if each.parts])
        for task in np.flatnonzero(shared & ~self.summary).tolist():
            self._add_parts(task, staffed[example_of[task]].parts, bool(tasks[task].actual_start))

    def _add_parts(self, task: int, parts: Sequence[Part], started: bool) -> None:
        """Each part is a lag from the hub to the task's finish, which follows the task's length."""
        self.entries[task] = hub = self._new_hub(task, "parts", int(self.working[task]), minutes=1)
        if not started:
            self._first_starts[task] = hub
        for calendar, until in parts:
            self._until[len(self._implied)] = until
            self._add_lagged(task, (hub, task, "SF"), 0, calendar, share=1)

    def _add_delay(self, number: int, task: Task) -> None:
        if minutes := levelling_delay(task):
            calendar = ELAPSED_CALENDAR if is_elapsed(task) else int(self.working[number])
            hub = self._new_hub(number, "delay", calendar, minutes=1)
            self._add_lagged(
                number, (hub, self.entries.get(number, number), "FS"), minutes - 1, ELAPSED_CALENDAR
            )
            self.entries[number] = hub
            self.delayed.add(number)

    def _add_lagged(
        self, task: int, edge: tuple[int, int, LinkType], minutes: int, calendar: int, share: float = 0
    ) -> None:
        self._own_lags.append(OwnLag(len(self._implied), task, minutes, calendar, share))
        self._implied.append(edge)

    def _new_hub(self, task: int, kind: Hub, calendar: int, minutes: int = 0) -> int:
        self.hubs[task, kind] = node = len(self.parent) + len(self.hubs)
        self.limits[node] = Limits(calendar, minutes)
        return node

    def _origins(self, tasks: Sequence[Task]) -> Ints:
        origin = np.full_like(self.parent, NEVER)
        for summary in self._manual:
            dates = tasks[summary].manual
            assert dates
            leaves = [leaf for leaf, between in self._leaves(summary) if not between]
            origin[leaves] = self.context(summary).office.as_start(dates.start)
        return origin

    def _leaves(self, summary: int) -> list[tuple[int, tuple[int, ...]]]:
        """The detail tasks below it, each with the manual summaries that lie between."""
        reached: list[tuple[int, tuple[int, ...]]] = [
            (child, ()) for child in self._children[summary].tolist()
        ]
        for task, between in reached:
            above = (*between, task) if task in self._manual else between
            # A summary that is its own ancestor is reported later, as a cycle.
            if task != summary and task in self._children:
                reached += ((child, above) for child in self._children[task].tolist())
        return [each for each in reached if each[0] not in self._children]

    def _add_summaries(self, tasks: Sequence[Task]) -> None:
        for summary in self._children:
            self.limits[summary] = summary_limits(tasks[summary], self.context(summary))
            self.warnings += unused_constraint(tasks[summary])
        for summary in self._children:
            if (limits := self.limits[summary]).children_floor > -NEVER:
                start = -NEVER if limits.anchored else self.context(summary).tick(self.start)
                floor = max(limits.children_floor, start)
                self.limits[self._hub(summary, "starts after")].start_floor = floor

    def _summary_deadlines(self) -> Ints:
        due = np.full_like(self.parent, NEVER)
        if all(self.limits[summary].late_finish_cap == NEVER for summary in self._children):
            return due
        reached = [(summary, NEVER) for summary in self._children if self.parent[summary] < 0]
        for summary, wall in reached:
            if (limits := self.limits[summary]).late_finish_cap < NEVER:
                wall = min(wall, self.calendars[limits.calendar].wall(limits.late_finish_cap))
            if wall < NEVER:
                due[self._children[summary]] = wall
            children = self._children[summary]
            reached += ((child, wall) for child in children[self.summary[children]].tolist())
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
        lags = Lags(lagged, source[lagged], links.minutes[lagged], calendar, links.share[lagged])
        reads_start, has_hubs = ~from_finish | (links.share != 0), self.summary.copy()
        has_hubs[list(self.entries)] = True
        for edge in np.flatnonzero(has_hubs[target] | (has_hubs[source] & reads_start)).tolist():
            before, after = int(source[edge]), int(target[edge])
            if not from_finish[edge]:
                source[edge] = self._hub(before, "first start")
            target[edge] = self._hub(after, "finishes after" if to_finish[edge] else "starts after")
            if links.share[edge]:
                self._hub(before, "first start")  # a summary's length is measured from there
        sources, targets, kinds = zip(*self._implied, strict=True) if self._implied else [()] * 3
        ends = np.array([end == "F" for kind in kinds for end in kind], dtype=np.bool_)
        first = len(source) + len(children)
        if self._own_lags:
            own = (
                first + np.array([lag.implied for lag in self._own_lags]),
                *list(zip(*self._own_lags, strict=True))[1:],
            )
            lags = Lags._make(map(np.append, lags, own))
        self.lags = lags
        self.part_edges, self.part_until = first + ints(self._until), ints(self._until.values())
        self.passed_on = first + ints(self._passed_on)
        """The edges that bring a manual summary's links to its tasks."""
        self.overruled = first + ints(edge for edge, moves in self._passed_on.items() if not moves)
        """Those of them that move nothing, since the typed dates hold."""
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
            link: LinkType = "FF" if kind == "finishes after" else "FS"
            if kind == "first start":
                inner = [self._hub_node(child, kind, unwired) for child in self._children[parent].tolist()]
                self._implied += ((node, outer, "SS") for node in inner)
            elif parent in self._manual:
                for leaf, between in self._leaves(parent):
                    node = self._detail_node(leaf, kind)
                    self._passed_on[len(self._implied)] = not any(
                        self.limits[n].holds for n in (parent, *between)
                    )
                    self._implied.append((outer, node, link))
            else:
                inner = [self._hub_node(child, kind, unwired) for child in self._children[parent].tolist()]
                self._implied += ((outer, node, link) for node in inner)
        return top

    def _detail_node(self, task: int, kind: Hub) -> int:
        if kind == "first start":
            return self._first_starts.get(task, task)
        if kind == "starts after":
            return self.entries.get(task, task)
        if task not in self.delayed:
            return task
        if (task, kind) not in self.hubs:  # the delay comes on top of the start that its finish asks for
            calendar = self.limits[self.entries[task]].calendar
            hub = self._new_hub(task, kind, calendar)
            self._add_lagged(task, (hub, self.entries[task], "FS"), 0, calendar, share=-1)
        return self.hubs[task, kind]

    def _hub_node(self, task: int, kind: Hub, unwired: list[int]) -> int:
        if task not in self._children:
            return self._detail_node(task, kind)
        if (task, kind) not in self.hubs:
            unwired.append(task)
            limits = self.limits[self._new_hub(task, kind, self.limits[task].calendar)]
            if kind == "first start" and (typed := self.limits[task].typed_start) is not None:
                limits.start_ceiling, limits.ignores_predecessors = self.context(task).tick(typed), True
        return self.hubs[task, kind]
