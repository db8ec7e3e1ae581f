"""The links that reach a task: its own, and those of the summaries above it."""

from dataclasses import dataclass, field

import numpy as np

from npi.model.links import Link
from npi.model.plan import Task
from npi.model.wording import count
from npi.schedule.naming import label, minute
from npi.schedule.network import Role
from npi.schedule.schedule import Schedule
from npi.schedule.why.cause import Cause, as_typed, constraint_words
from npi.schedule.worktime import BITS, NEVER, wall_time


@dataclass
class Links:
    since: int
    """The wall time from which the task's dates are counted: its start, or what drives it."""
    driving: list[Cause] = field(default_factory=list)
    others: list[Cause] = field(default_factory=list)


def link_causes(schedule: Schedule, node: int) -> Links:
    network, edges = schedule.network, schedule.network.edges
    found = Links(since=int(schedule.dates.early_start[node]))
    if network.summary[node] or (network.nodes.done[node] and node in network.typed_start):
        return found
    spare = schedule.passes.spare_minutes(np.ones_like(edges.pushes), schedule.durations, schedule.early)
    reached = [(node, 0, True)]
    for target, behind, pushing in reached:
        for edge in np.flatnonzero(edges.target == target).tolist():
            minutes, pushes = behind + int(spare[edge]), pushing and bool(edges.pushes[edge])
            if edges.link[edge] >= 0:
                _add_link(found, schedule, edge, node, minutes, pushes)
            else:
                reached.append((int(edges.source[edge]), minutes, pushes))
        if target != node and pushing and not behind:
            found.driving += _summary_start(schedule, target)
    return found


def _add_link(found: Links, schedule: Schedule, edge: int, node: int, spare: int, pushes: bool) -> None:
    network = schedule.network
    holder, link = network.declared(edge)
    before = network.index[link.predecessor]
    from_finish = bool(network.edges.from_finish[edge])
    moment = int((schedule.dates.early_finish if from_finish else schedule.dates.early_start)[before])
    text = _link_words(schedule, link, moment, None if holder is schedule.tasks[node] else holder)
    days = spare / network.plan.minutes_per_day
    if pushes and not spare:
        found.since = min(found.since, moment)
        found.driving.append(Cause("link", f"{text}.", link.predecessor, 0))
    else:
        length = count(round(abs(days), 2), "day")
        effect = f"It has {length} to spare" if spare >= 0 else f"It is overridden by {length}"
        found.others.append(Cause("link", f"{text}. {effect}.", link.predecessor, days))


def _link_words(schedule: Schedule, link: Link, moment: int, summary: Task | None) -> str:
    before = schedule.position(link.predecessor)
    event = "finishes" if link.type[0] == "F" else "starts"
    waits = "finishes after" if link.type[1] == "F" else "starts after"
    subject = f"Its summary {label(summary)}" if summary else "It"
    text = f"{subject} {waits} {label(schedule.tasks[before])} {event}, {minute(wall_time(moment))}"
    if schedule.network.summary[before] and event == "finishes" and (last := _last_child(schedule, before)):
        text += f", with {label(last)}"
    lag = f"{'+' if link.lag.amount > 0 else ''}{link.lag}" if link.lag.amount else ""
    return f"{text} ({link.type}{lag}{f': {link.why}' if link.why else ''})"


def _last_child(schedule: Schedule, node: int) -> Task | None:
    while node >= 0 and schedule.network.nodes.role[node] != Role.WORK:
        node = int(schedule.driving.main_driver[node])
    return schedule.tasks[node] if node >= 0 else None


def _summary_start(schedule: Schedule, hub: int) -> list[Cause]:
    nodes = schedule.network.nodes
    floor, summary = nodes.start_floor[hub], schedule.tasks[nodes.task[hub]]
    if floor == -NEVER or floor >> BITS != schedule.early.start[hub] >> BITS:
        return []
    if summary.manual:
        typed = as_typed(summary.manual.start)
        text = f"Its summary {label(summary)} is scheduled manually, to start on {typed}."
        return [Cause("manual", text, summary.id)]
    assert summary.constraint
    text = f"Its summary {label(summary)} has the constraint: {constraint_words(summary.constraint)}."
    return [Cause("constraint", text, summary.id)]
