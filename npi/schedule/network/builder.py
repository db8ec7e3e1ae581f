"""A network's nodes while it is being built, and the helper nodes that summaries and progress need."""

from collections import defaultdict
from datetime import date
from typing import Literal

from npi.model.diagnostics import Diagnostic
from npi.model.plan.links import LinkType
from npi.model.plan.tasks import Plan, Task
from npi.model.plan.worktime import NEVER, ROUND_THE_CLOCK, WorkTime
from npi.schedule.network.constraints import (
    Limits,
    TaskContext,
    has_limits,
    limits_of,
    summary_limits,
    unused_constraint,
)
from npi.schedule.network.network import ELAPSED_CALENDAR, PROJECT_CALENDAR, Role, calendar_numbers

Hub = Literal["starts after", "finishes after", "first start"]


class NetworkBuilder:
    def __init__(self, plan: Plan, status_date: date | None, pins_hold: bool) -> None:
        self.plan, self.pins_hold = plan, pins_hold
        self.tasks = tasks = tuple(task for task in plan.tasks if task.active)
        self.index = {task.id: number for number, task in enumerate(tasks)}
        specs = (plan.calendar, ROUND_THE_CLOCK, *plan.calendars.values())
        self.calendars = tuple(WorkTime(spec, plan.start) for spec in specs)
        as_start = self.calendars[PROJECT_CALENDAR].as_start
        self.start = as_start(plan.start)
        self.status = max(self.start, as_start(status_date)) if status_date else None
        self.parent = [self.index.get(task.parent or "", -1) for task in tasks]
        self.children: dict[int, list[int]] = defaultdict(list)
        for child, parent in enumerate(self.parent):
            if parent >= 0:
                self.children[parent].append(child)
        numbers = calendar_numbers(plan)
        self.office = [numbers.get(task.calendar, PROJECT_CALENDAR) for task in tasks]
        """Each task's working calendar, even if it runs in elapsed time."""
        self.calendar = list(self.office)
        self.node_task = list(range(len(tasks)))
        self.role = [Role.WORK.value] * len(tasks)
        self.duration = [0] * len(tasks)
        self.limits: dict[int, Limits] = {}
        self.finished: list[int] = []
        self.hubs: dict[tuple[int, Hub], int] = {}
        self.implied: list[tuple[int, int, LinkType]] = []
        """The source, target and type of each edge that no link declares."""
        self.warnings: list[Diagnostic] = []
        self._actual_start: dict[int, int] = {}
        self._contexts: dict[tuple[int, int], TaskContext] = {}
        self._add_tasks()

    def _add_tasks(self) -> None:
        minutes_per_day = self.plan.minutes_per_day
        for number, task in enumerate(self.tasks):
            if number in self.children:
                continue
            if estimate := task.estimate:
                self.duration[number] = estimate.minutes(minutes_per_day)
            if (length := estimate or task.remaining) and length.elapsed:
                self.calendar[number] = ELAPSED_CALENDAR
            if has_limits(task):
                self._limit_task(number, task)
        for summary in self.children:
            self._add_summary(summary)
        for summary in self.children:
            self._delay_children(summary)
        self._inherit_deadlines()

    def _context(self, number: int) -> TaskContext:
        if (key := (self.calendar[number], self.office[number])) not in self._contexts:
            worktime, office = (self.calendars[each] for each in key)
            per_day = self.plan.minutes_per_day
            self._contexts[key] = TaskContext(worktime, office, per_day, self.status, self.pins_hold)
        return self._contexts[key]

    def _limit_task(self, number: int, task: Task) -> None:
        context = self._context(number)
        self.limits[number] = limits = limits_of(task, self.duration[number], context)
        self.duration[number] = limits.duration
        if task.finished:
            self.finished.append(number)
        if limits.typed_start is not None and (task.actual_start or task.finished):
            self._actual_start[number] = marker = self._new_node(number, Role.ACTUAL_START)
            self.limits[marker] = Limits(
                0, context.tick(limits.typed_start), ignores_predecessors=True, ignores_successors=True
            )
            # It moves nothing, but lets a cycle through this start be seen.
            self.implied.append((number, marker, "SS"))

    def _add_summary(self, summary: int) -> None:
        self.role[summary] = Role.HUB
        self.implied += ((child, summary, "FS") for child in self.children[summary])
        if has_limits(task := self.tasks[summary]):
            self.limits[summary] = summary_limits(task, self._context(summary))
            self.warnings += unused_constraint(task)

    def _delay_children(self, summary: int) -> None:
        if (limits := self.limits.get(summary)) and limits.children_floor > -NEVER:
            start = -NEVER if limits.anchored else self._context(summary).tick(self.start)
            self.limits[self.hub(summary, "starts after")] = Limits(0, max(limits.children_floor, start))

    def _inherit_deadlines(self) -> None:
        """A must-start or must-finish task ignores its successors, but not its summary's deadline."""
        reached = [(summary, NEVER) for summary in self.children if self.parent[summary] < 0]
        for summary, due in reached:
            if (own := self.limits.get(summary)) and own.late_finish_cap < NEVER:
                due = min(due, self.calendars[self.calendar[summary]].wall(own.late_finish_cap))
            for child in self.children[summary]:
                if child in self.children:
                    reached.append((child, due))
                elif due < NEVER and (limits := self.limits.get(child)) and limits.ignores_successors:
                    limits.cap_finish(self._context(child).tick(due))

    def _new_node(self, task: int, role: Role) -> int:
        self.node_task.append(task)
        self.role.append(role)
        self.duration.append(0)
        self.calendar.append(self.calendar[task])
        return len(self.node_task) - 1

    def hub(self, task: int, kind: Hub) -> int:
        """Joins a summary's links to its children, so that n links and m children need n + m edges."""
        unwired: list[int] = []
        top = self._hub_node(task, kind, unwired)
        for parent in unwired:
            outer = self.hubs[parent, kind]
            for child in self.children[parent]:
                inner = self._hub_node(child, kind, unwired)
                if kind == "first start":
                    self.implied.append((inner, outer, "SS"))
                else:
                    self.implied.append((outer, inner, "FF" if kind == "finishes after" else "FS"))
        return top

    def _hub_node(self, task: int, kind: Hub, unwired: list[int]) -> int:
        if task not in self.children:
            return self._actual_start.get(task, task) if kind == "first start" else task
        if (task, kind) not in self.hubs:
            unwired.append(task)
            first = kind == "first start"
            self.hubs[task, kind] = node = self._new_node(task, Role.FIRST_START if first else Role.HUB)
            if first and task in self.limits and (typed := self.limits[task].typed_start) is not None:
                ceiling = self._context(task).tick(typed)
                self.limits[node] = Limits(0, start_ceiling=ceiling, ignores_predecessors=True)
        return self.hubs[task, kind]
