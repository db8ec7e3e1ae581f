"""Splitting a date's move among its causes.

The walk goes back from the date along the link that explains the move: the one that drives now if it moved
out, the one that drove before if it came in. Each node on the way is charged its own change in length and
in waiting. Delay that float absorbed is taken off the earliest causes, which used the float first.
"""

from collections import Counter, deque
from dataclasses import dataclass

from npi.model.plan.links import Link
from npi.model.plan.tasks import Task
from npi.readiness.assessment import Assessment
from npi.readiness.goals import Goal, goal
from npi.readiness.slips.causes import Cause, Part, span_parts, waiting_cause
from npi.readiness.slips.timeline import FINISH, Point, Timeline


@dataclass(frozen=True)
class Share:
    task: Task
    """Any node of either graph."""
    cause: Cause
    minutes: int
    days: float
    """Working time by which it delayed the date; negative if it made it earlier."""


@dataclass(frozen=True)
class Account:
    before: Goal
    after: Goal
    shares: tuple[Share, ...]
    """The largest first. Their minutes add up to `minutes`."""
    minutes: int
    days: float


def account(before: Assessment, after: Assessment, phase_id: str | None) -> Account:
    """Explains the move of a gate, or with None of the plan's finish, on the calendar of `after`."""
    was, now = goal(before, phase_id), goal(after, phase_id)
    walk = _Walk(*(Timeline(each, after.schedule.calendar) for each in (before, after)))
    end, per_day = Point(now.node or FINISH, True), after.program.minutes_per_day
    totals: Counter[tuple[str, Cause]] = Counter()
    for node, cause, minutes in _net_of_float(walk.back_from(end)):
        totals[node, cause] += minutes
    tasks = walk.before.tasks | walk.after.tasks | {FINISH: Task(id="finish", name="Finish")}
    shares = (Share(tasks[node], cause, n, n / per_day) for (node, cause), n in totals.items() if n)
    moved = walk.moved(end)
    return Account(
        was, now, tuple(sorted(shares, key=lambda share: -abs(share.minutes))), moved, moved / per_day
    )


def _net_of_float(steps: list[Part | int]) -> list[Part]:
    """`steps` runs backwards in time. A number is float, which absorbs that much of the earlier parts."""
    later, earlier = deque[Part](), deque[Part]()
    for step in reversed(steps):
        if isinstance(step, Part):
            (later if step.minutes > 0 else earlier).append(step)
            continue
        parts, left = (later if step > 0 else earlier), step
        while left:
            first = parts.popleft()
            if abs(first.minutes) > abs(left):
                parts.appendleft(first._replace(minutes=first.minutes - left))
                break
            left -= first.minutes
    return [*later, *earlier]


class _Walk:
    def __init__(self, before: Timeline, after: Timeline) -> None:
        self.before, self.after = before, after
        before.add_missing_nodes(after)
        after.add_missing_nodes(before)
        self._steps: list[Part | int] = []

    def moved(self, point: Point) -> int:
        return self.after.time(point) - self.before.time(point)

    def back_from(self, end: Point) -> list[Part | int]:
        seen, point = set[Point](), end
        # Links from two revisions can form a circle that neither revision has.
        while point not in seen:
            seen.add(point)
            summary = self.before.children.get(point.node) and self.after.children.get(point.node)
            if (earlier := self._through_summary(point) if summary else self._through_task(point)) is None:
                return self._steps
            point = earlier
        return [*self._steps, Part(point.node, "link_changed", self.moved(point))]

    def _through_summary(self, point: Point) -> Point:
        """It finishes with its last task and starts with its first."""
        moved, sign = self.moved(point), 1 if point.at_finish else -1
        deciding, other = (self.after, self.before) if moved * sign >= 0 else (self.before, self.after)
        children = (Point(name, point.at_finish) for name in deciding.children[point.node])
        child = max(children, key=lambda each: (sign * deciding.time(each), sign * other.time(each)))
        joined: Cause = "task_added" if deciding is self.after else "task_removed"
        self._charge_difference(moved, self.moved(child), child.node, joined)
        return child

    def _through_task(self, point: Point) -> Point | None:
        before, after, node = self.before, self.after, point.node
        if point.at_finish:
            self._steps += span_parts(before, after, node)
        begun = before.has_begun(point) and after.has_begun(point)
        link, carried = (None, 0) if begun else self._driving_link(point)
        waited = after.start_of(point) - before.start_of(point) - carried
        self._steps.append(Part(node, waiting_cause(before, after, point), waited))
        if link is None:
            return None
        pushed = _bound(after, link, point) - _bound(before, link, point)
        self._charge_difference(carried, pushed, node, "link_changed")
        if link.type[1] == "F":
            self._steps += (part._replace(minutes=-part.minutes) for part in span_parts(before, after, node))
        lagged = after.link_time(link) - before.link_time(link) - self.moved(Point.before(link))
        cause: Cause = "estimate_changed" if link.lag.unit == "%" else "calendar"
        self._steps.append(Part(link.predecessor, cause, lagged))
        return Point.before(link)

    def _driving_link(self, point: Point) -> tuple[Link | None, int]:
        """The link by which a move reached the node's start, and how much of it arrived."""
        before, after = self.before, self.after
        old_link, old_bound = _driver(before, after, point)
        new_link, new_bound = _driver(after, before, point)
        # `floor` is the start that the node had apart from its links, which cannot bring it in any further.
        planned = floor = before.start_of(point)
        if old_bound is not None and old_bound >= planned:
            planned, floor = old_bound, min(old_bound, before.now)
        if new_bound is None or new_bound < floor:
            new_link, new_bound = None, floor
        carried = new_bound - planned
        return (old_link if carried < 0 else new_link), carried

    def _charge_difference(self, arrived: int, sent: int, node: str, otherwise: Cause) -> None:
        """Of a move that a link `sent`, what has not `arrived` went into float.

        If more arrived, or the opposite, the plan's structure has changed: that is charged to `otherwise`.
        """
        if 0 <= arrived <= sent or sent <= arrived <= 0:
            self._steps.append(sent - arrived)
        else:
            self._steps.append(Part(node, otherwise, arrived - sent))


def _bound(timeline: Timeline, link: Link, point: Point) -> int:
    """The start that the link allows."""
    return timeline.link_time(link) - (timeline.span(point.node) if link.type[1] == "F" else 0)


def _driver(timeline: Timeline, other: Timeline, point: Point) -> tuple[Link | None, int | None]:
    """The link that allows the latest start, and that start. A tie goes by the other timeline."""
    bounds = {link: _bound(timeline, link, point) for link in timeline.links_into(point.node)}
    latest = max(bounds.values(), default=None)
    tied = (link for link, bound in bounds.items() if bound == latest)
    return max(tied, key=lambda link: _bound(other, link, point), default=None), latest
