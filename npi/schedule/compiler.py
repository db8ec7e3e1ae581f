"""Turns a plan into a `Network`."""

from collections import defaultdict
from datetime import date
from typing import Literal

import numpy as np

from npi.model.diagnostics import Diagnostic, NotFound
from npi.model.duration import Duration
from npi.model.plan import Plan, Task
from npi.schedule.limits import Limits, Setting, has_limits, limits_of, summary_limits
from npi.schedule.network import ELAPSED_CALENDAR, PROJECT_CALENDAR, Edges, Flags, Network, Nodes, Role
from npi.schedule.ordering import cycle_error, longest_chain_levels
from npi.schedule.worktime import NEVER, ROUND_THE_CLOCK, Ints, WorkTime

_ENDS = {"FS": (True, False), "SS": (False, False), "FF": (True, True), "SF": (False, True)}
"""Whether a link leaves from a finish, and whether it arrives at one."""

_Hub = Literal["starts after", "finishes after", "first start"]


def compile_plan(plan: Plan, status_date: date | None = None, *, pins_hold: bool = True) -> Network:
    """With `pins_hold` off, links may push manual and must-finish-on dates, which become deadlines."""
    return _Compiler(plan, status_date, pins_hold).network()


class _Compiler:
    def __init__(self, plan: Plan, status_date: date | None, pins_hold: bool) -> None:
        self.plan, self.pins_hold = plan, pins_hold
        self.tasks = tuple(task for task in plan.tasks if task.active)
        self.index = {task.id: number for number, task in enumerate(self.tasks)}
        specs = (plan.calendar, ROUND_THE_CLOCK, *plan.calendars.values())
        self.calendars = tuple(WorkTime(spec, plan.start) for spec in specs)
        self.start = self.calendars[PROJECT_CALENDAR].as_start(plan.start)
        self.status = None
        if status_date:
            self.status = max(self.start, self.calendars[PROJECT_CALENDAR].as_start(status_date))
        self.parent = [self.index.get(task.parent or "", -1) for task in self.tasks]
        self.children: dict[int, list[int]] = defaultdict(list)
        for child, parent in enumerate(self.parent):
            if parent >= 0:
                self.children[parent].append(child)
        numbers = {name: number for number, name in enumerate(plan.calendars, start=2)}
        self.office = [numbers.get(task.calendar or "", PROJECT_CALENDAR) for task in self.tasks]
        self.calendar = list(self.office)
        self.node_task = list(range(len(self.tasks)))
        self.role = [Role.WORK] * len(self.tasks)
        self.duration = [0] * len(self.tasks)
        self.limits: dict[int, Limits] = {}
        self.start_node: dict[int, int] = {}
        self.hubs: dict[tuple[int, _Hub], int] = {}
        self.edge_rows: list[tuple[int, int, bool, bool, int, int, int]] = []
        self.warnings: list[Diagnostic] = []

    def network(self) -> Network:
        for number, task in enumerate(self.tasks):
            self._add_task(number, task)
        for summary in list(self.children):
            self._add_summary(summary)
        self._add_links()
        nodes, edges = self._arrays()
        on_tasks = {node: limits for node, limits in self.limits.items() if node < len(self.tasks)}
        return Network(
            plan=self.plan,
            tasks=self.tasks,
            index=self.index,
            parent=np.array(self.parent, dtype=np.int64),
            summary=nodes.role[: len(self.tasks)] == Role.HUB,
            calendars=self.calendars,
            nodes=nodes,
            edges=edges,
            start=self.start,
            status=self.status,
            typed_start={n: each.typed_start for n, each in on_tasks.items() if each.typed_start is not None},
            typed_finish={
                n: each.typed_finish for n, each in on_tasks.items() if each.typed_finish is not None
            },
            overrun=frozenset(node for node, limits in on_tasks.items() if limits.overrun),
            warnings=tuple(self.warnings),
        )

    def _setting(self, number: int) -> Setting:
        worktime, office = self.calendars[self.calendar[number]], self.calendars[self.office[number]]
        return Setting(worktime, office, self.plan.minutes_per_day, self.status, self.pins_hold)

    def _add_task(self, number: int, task: Task) -> None:
        if number in self.children:
            self.role[number] = Role.HUB
            return
        if task.estimate:
            self.duration[number] = task.estimate.minutes(self.plan.minutes_per_day)
            if task.estimate.elapsed:
                self.calendar[number] = ELAPSED_CALENDAR
        if not has_limits(task):
            return
        setting = self._setting(number)
        self.limits[number] = limits = limits_of(task, self.duration[number], setting)
        self.duration[number] = limits.duration
        if limits.typed_start is not None and (task.actual_start or task.finished):
            self.start_node[number] = marker = self._new_node(number, Role.ACTUAL_START)
            self.limits[marker] = Limits(
                0, setting.tick(limits.typed_start), ignores_predecessors=True, ignores_successors=True
            )
            self._imply(number, marker, "SS")  # moves nothing, but lets a cycle through this start be seen

    def _add_summary(self, summary: int) -> None:
        for child in self.children[summary]:
            self._imply(child, summary, "FS")
        limits = summary_limits(self.tasks[summary], self._setting(summary))
        self.limits[summary] = Limits(0, late_finish_cap=limits.late_finish_cap)
        if limits.start_floor > -NEVER:
            floor = max(limits.start_floor, self._setting(summary).tick(self.start))
            self.limits[self._hub(summary, "starts after")] = Limits(0, floor)

    def _new_node(self, task: int, role: Role) -> int:
        self.node_task.append(task)
        self.role.append(role)
        self.duration.append(0)
        self.calendar.append(self.calendar[task])
        return len(self.node_task) - 1

    def _imply(self, source: int, target: int, kind: str) -> None:
        self.edge_rows.append((source, target, *_ENDS[kind], 0, self.calendar[target], -1))

    def _hub(self, summary: int, kind: _Hub) -> int:
        """One node between a summary's links and its children, so that edges add up rather than multiply."""
        unwired: list[int] = []

        def hub_of(task: int) -> int:
            if task not in self.children:
                return self.start_node.get(task, task) if kind == "first start" else task
            if (task, kind) not in self.hubs:
                role = Role.FIRST_START if kind == "first start" else Role.HUB
                self.hubs[task, kind] = self._new_node(task, role)
                unwired.append(task)
            return self.hubs[task, kind]

        top = hub_of(summary)
        for parent in unwired:
            for child in self.children[parent]:
                if kind == "first start":
                    self._imply(hub_of(child), hub_of(parent), "SS")
                else:
                    self._imply(hub_of(parent), hub_of(child), "FF" if kind == "finishes after" else "FS")
        return top

    def _add_links(self) -> None:
        inactive = {task.id for task in self.plan.tasks if not task.active}
        index, children, rows, position = self.index, self.children, self.edge_rows, -1
        for number, task in enumerate(self.tasks):
            for predecessor, kind, lag, _ in task.after:
                position += 1
                if (source := index.get(predecessor)) is None:
                    if predecessor in inactive:
                        continue
                    raise NotFound("task", predecessor, index)
                from_finish, to_finish = _ENDS[kind]
                minutes, calendar = (
                    self._lag(lag, source, number) if lag.amount else (0, self.calendar[number])
                )
                if not from_finish:
                    source = self._hub(source, "first start")
                target = number
                if number in children:
                    target = self._hub(number, "finishes after" if to_finish else "starts after")
                rows.append((source, target, from_finish, to_finish, minutes, calendar, position))

    def _lag(self, lag: Duration, predecessor: int, successor: int) -> tuple[int, int]:
        """Its minutes, and the calendar that they count on."""
        elapsed = lag.elapsed
        if lag.unit != "%":
            minutes = lag.minutes(self.plan.minutes_per_day)
        elif estimate := self.tasks[predecessor].estimate:
            minutes = round(estimate.minutes(self.plan.minutes_per_day) * lag.amount / 100)
            elapsed = elapsed or estimate.elapsed
        else:
            minutes, before, after = 0, self.tasks[predecessor].id, self.tasks[successor].id
            message = (
                f'"{after}" lags by {lag} of "{before}", which has no estimate, so the lag counts as zero'
            )
            self.warnings.append(Diagnostic("percent-lag", message, "State it in days.", severity="warning"))
        return minutes, ELAPSED_CALENDAR if elapsed else self.office[successor]

    def _limit(self, name: str, default: int) -> Ints:
        values = np.full(len(self.node_task), default, dtype=np.int64)
        values[list(self.limits)] = [getattr(limits, name) for limits in self.limits.values()]
        return values

    def _arrays(self) -> tuple[Nodes, Edges]:
        columns = np.array(self.edge_rows, dtype=np.int64).reshape(-1, 7).T.copy()
        source, target, from_finish, to_finish, lag, lag_calendar, link = columns
        node_task, role, calendar = (
            np.array(a, dtype=np.int64) for a in (self.node_task, self.role, self.calendar)
        )
        level = longest_chain_levels(len(node_task), source, target)
        if (stuck := level[source] < 0).any():
            raise cycle_error(self.tasks, node_task, source[stuck], target[stuck])
        done = self._done(role, level, source, target)
        edges = Edges(
            source,
            target,
            from_finish == 1,
            to_finish == 1,
            lag,
            lag_calendar,
            link,
            pushes=self._limit("ignores_predecessors", 0)[target] == 0,
            binds=(self._limit("ignores_successors", 0)[source] == 0) & ~done[target],
        )
        nodes = Nodes(
            task=node_task,
            role=role,
            calendar=calendar,
            duration=np.array(self.duration, dtype=np.int64),
            done=done,
            start_floor=self._start_floors(role == Role.WORK, calendar, done, edges),
            finish_floor=self._limit("finish_floor", -NEVER),
            start_ceiling=self._limit("start_ceiling", NEVER),
            finish_ceiling=self._limit("finish_ceiling", NEVER),
            late_start_cap=self._limit("late_start_cap", NEVER),
            late_finish_cap=self._limit("late_finish_cap", NEVER),
            level=level,
        )
        return nodes, edges

    def _done(self, role: Ints, level: Ints, source: Ints, target: Ints) -> Flags:
        """Finished tasks, actual starts, and the hubs that only those lead to."""
        done: Flags = role == Role.ACTUAL_START
        done[[node for node in self.limits if role[node] == Role.WORK and self.tasks[node].finished]] = True
        into_hubs = np.flatnonzero(role[target] >= Role.HUB)
        done[target[into_hubs]] = role[target[into_hubs]] == Role.HUB
        into_hubs = into_hubs[np.argsort(level[target[into_hubs]], kind="stable")]
        for before, hub in zip(source[into_hubs].tolist(), target[into_hubs].tolist(), strict=True):
            done[hub] = done[hub] & done[before] if self.role[hub] == Role.HUB else done[hub] | done[before]
        return done

    def _start_floors(self, work: Flags, calendar: Ints, done: Flags, edges: Edges) -> Ints:
        floors = self._limit("start_floor", -NEVER)
        # As in MS Project, a lead or an SF link may put a task before the plan's start; an FF link may not.
        from_start = np.ones(len(floors), dtype=np.bool_)
        from_start[edges.target] = False
        from_start[edges.target[edges.from_finish & edges.to_finish]] = True
        from_start &= work & (self._limit("anchored", 0) == 0)
        for wall, chosen in ((self.start, from_start), (self.status, work & ~done)):
            if wall is not None:
                ticks = np.array([worktime.ticks(wall) for worktime in self.calendars])
                floors[chosen] = np.maximum(floors[chosen], ticks[calendar[chosen]])
        return floors
