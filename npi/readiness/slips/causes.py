"""Naming why one node starts or lasts differently in two assessments."""

from typing import NamedTuple

from npi.model.nodes.node import Node, nodes_of
from npi.model.plan.duration import ZERO
from npi.model.plan.tasks import Task
from npi.readiness.slips.timeline import Point, Timeline

Cause = str
"""A key of `CAUSE_WORDS`: one of those given here, or a node's `slip_cause`."""


class Part(NamedTuple):
    node: str
    cause: Cause
    minutes: int
    """Negative if it brought the date in: a task that "ran long" by -480 was a day short."""


def span_parts(before: Timeline, after: Timeline, node: str) -> list[Part]:
    """They add up to the change in its span."""
    longer = after.span(node) - before.span(node)
    old, new = before.tasks.get(node), after.tasks.get(node)
    if not old or not new or not new.is_task:
        return [Part(node, _cause_by_kind(before, after, node), longer)]
    if before.children.get(node) or after.children.get(node):
        return [Part(node, "estimate_changed", longer)]  # it was split up, or its tasks were merged
    by_calendar = before.own_span(node) - before.span(node)
    by_estimate = _estimate_change(before, after, node, longer - by_calendar)
    rest: Cause = "ran_long" if _has_progress(new) else "calendar"
    if rest == "calendar" and old.manual != new.manual:
        rest = "date_constraint"
    return [
        Part(node, "calendar", by_calendar),
        Part(node, "estimate_changed", by_estimate),
        Part(node, rest, longer - by_calendar - by_estimate),
    ]


def waiting_cause(before: Timeline, after: Timeline, point: Point) -> Cause:
    """Why it starts at another time than its links account for."""
    old, new = before.tasks.get(point.node), after.tasks.get(point.node)
    if not old or not new:
        return _cause_by_kind(before, after, point.node)
    if not new.is_task:
        if old.actual_finish or new.actual_finish:
            return "gate_exit"
        waited = any(node.causes_waiting for node in nodes_of((old, new), Node))
        return _cause_by_kind(before, after, point.node) if waited else "time_passing"
    if new.actual_start or new.actual_finish:
        return "started_late"
    if after.start_of(point) == after.now != before.now:
        return "time_passing"
    moved_start = before.assessment.program.start != after.assessment.program.start
    pinned = _is_pinned(before, old) or _is_pinned(after, new)
    return "date_constraint" if pinned or moved_start else "calendar"


def _cause_by_kind(before: Timeline, after: Timeline, node: str) -> Cause:
    versions = nodes_of((each.tasks[node] for each in (before, after) if node in each.tasks), Node)
    # A criterion that had failed at either time is reported as failed.
    if versions and (cause := max(versions, key=lambda each: each.causes_waiting).slip_cause):
        return cause
    return "task_added" if node in after.tasks else "task_removed"


def _estimate_change(before: Timeline, after: Timeline, node: str, longer: int) -> int:
    old, new = (each.tasks[node].estimate or ZERO for each in (before, after))
    was = old.minutes(before.assessment.program.minutes_per_day)
    now = new.minutes(after.assessment.program.minutes_per_day)
    if (was, old.elapsed) == (now, new.elapsed):
        return 0
    comparable = not (old.elapsed or new.elapsed or after.tasks[node].calendar)
    return now - was if comparable else longer


def _has_progress(task: Task) -> bool:
    return bool(task.actual_start or task.actual_finish or task.percent_complete or task.remaining)


def _is_pinned(timeline: Timeline, task: Task | None) -> bool:
    while task and not (task.constraint or task.manual):
        task = timeline.tasks.get(task.parent or "")
    return task is not None
