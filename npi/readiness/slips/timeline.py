"""One assessment's dates, in a form that can be compared with another's."""

from collections import defaultdict
from typing import NamedTuple

from numpy.typing import ArrayLike

from npi.model.plan.duration import ZERO, Duration
from npi.model.plan.graph_ids import gate_node
from npi.model.plan.links import Link
from npi.model.plan.tasks import Task
from npi.model.plan.worktime import BITS, WorkTime
from npi.readiness.assessment import Assessment

FINISH = ""
"""Stands for the plan's finish, which follows every node. No node can have this id."""


class Point(NamedTuple):
    node: str
    at_finish: bool

    @classmethod
    def before(cls, link: Link) -> "Point":
        return cls(link.predecessor, link.type[0] == "F")


class Timeline:
    """Times are working minutes on one calendar, which need not be the assessment's own."""

    def __init__(self, assessment: Assessment, calendar: WorkTime) -> None:
        self.assessment, self._calendar = assessment, calendar
        self._schedule = schedule = assessment.schedule
        network = schedule.network
        self.tasks: dict[str, Task] = {task.id: task for task in schedule.tasks}
        self.now = self._minutes(network.start if network.status is None else network.status)
        self._walls = (schedule.dates.early_start, schedule.dates.early_finish)
        self._times = [
            dict(zip(self.tasks, (calendar.ticks(walls) >> BITS).tolist(), strict=True))
            for walls in self._walls
        ]
        for times in self._times:
            times[FINISH] = self._minutes(schedule.finish_wall)
        self.children: dict[str, list[str]] = defaultdict(list, {FINISH: list(self.tasks)})
        for task in schedule.tasks:
            if task.parent and task.parent in self.tasks:
                self.children[task.parent].append(task.id)
        self._copied_links: dict[str, list[Link]] = {}

    def add_missing_nodes(self, other: "Timeline") -> None:
        """A node that only the other has gets the place that it would have here if it took no time."""
        starts, finishes = self._times
        floor, levels = min(self.now, other.now), other._schedule.network.nodes.level
        absent = [name for name in other.tasks if name not in self.tasks]
        for name in absent:
            starts[name] = finishes[name] = floor
        for name in sorted(absent, key=lambda name: levels[other._schedule.position(name)]):
            self._copied_links[name] = other.links_into(name)
            if children := other.children.get(name):
                self.children[name] = children
                starts[name] = min(starts[child] for child in children)
                finishes[name] = max(finishes[child] for child in children)
            else:
                starts[name] = finishes[name] = max([floor, *map(self.link_time, self._copied_links[name])])
        for gate in self.assessment.evaluation.gates:
            if gate.state == "exited" and (name := gate_node(gate.phase.id)) in other.tasks:
                self._copied_links[name] = other.links_into(name)

    def time(self, point: Point) -> int:
        return int(self._times[point.at_finish][point.node])

    def links_into(self, node: str) -> list[Link]:
        """Its own, and those that it inherits from its summaries."""
        if node in self._copied_links:
            return self._copied_links[node]
        links, task = list[Link](), self.tasks.get(node)
        while task:
            links += (link for link in task.after if link.predecessor in self.tasks)
            task = self.tasks.get(task.parent or FINISH)
        return links

    def link_time(self, link: Link) -> int:
        """The time that the link allows at the end where it arrives."""
        point, lag = Point.before(link), link.lag
        if not lag.amount:
            return self.time(point)
        task, per_day = self.tasks.get(point.node), self.assessment.program.minutes_per_day
        if lag.unit == "%":
            length = self._length(task) if task else ZERO
            lag = Duration(length.amount * lag.amount / 100, length.unit, length.elapsed or lag.elapsed)
        if lag.elapsed and task:
            return self._minutes(
                self._walls[point.at_finish][self._schedule.position(task.id)] + lag.minutes()
            )
        return self.time(point) + lag.minutes(per_day)

    def start_of(self, point: Point) -> int:
        """For a finish, when its work begins: a link may hold up a started task's remainder."""
        resumes = self._held_until(point.node) if point.at_finish else None
        return self.time(Point(point.node, False)) if resumes is None else resumes

    def span(self, node: str) -> int:
        finish = Point(node, True)
        return self.time(finish) - self.start_of(finish)

    def has_begun(self, point: Point) -> bool:
        task = self.tasks.get(point.node)
        begun = task is not None and bool(task.actual_start or task.actual_finish)
        return begun and self.start_of(point) == self.time(Point(point.node, False))

    def own_span(self, node: str) -> int:
        """Its span on the assessment's own calendar."""
        start, finish = (walls[self._schedule.position(node)] for walls in self._walls)
        waited = self.start_of(Point(node, True)) - self.time(Point(node, False))
        return int(self._schedule.calendar.work_between(start, finish)) - waited

    def _length(self, task: Task) -> Duration:
        """What a percent lag is a share of."""
        if self.children.get(task.id):
            return Duration(self.span(task.id), "m")
        return task.estimate or ZERO

    def _held_until(self, node: str) -> int | None:
        task = self.tasks.get(node)
        if task is None or not task.actual_start or task.finished or self.children.get(node):
            return None
        network, number = self._schedule.network, self._schedule.position(node)
        tick = self._schedule.early.start[number]
        if tick >> BITS <= network.nodes.start_floor[number] >> BITS:
            return None
        return self._minutes(network.calendar_of(number).walls(tick))

    def _minutes(self, wall: ArrayLike) -> int:
        return int(self._calendar.ticks(wall)) >> BITS
