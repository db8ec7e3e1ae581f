"""The links that reach a task: its own, and those of the summaries above it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from npi.model.formatting import format_date, format_days
from npi.model.plan.links import Link
from npi.model.plan.tasks import Task
from npi.model.plan.worktime import BITS, NEVER, Ints, wall_time
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.explain.cause import Cause, Namer, constraint_words, manual_summary
from npi.schedule.levelling.demand import pool_words
from npi.schedule.naming import minute
from npi.schedule.network.network import SERVER_LINK, SUPPLY, Role


@dataclass
class Links:
    since: int
    """The wall time from which the task's dates are counted: its start, or what drives it."""
    driving: list[Cause] = field(default_factory=list)
    others: list[Cause] = field(default_factory=list)


def link_causes(schedule: Schedule, node: int, name: Namer) -> Links:
    network, edges = schedule.network, schedule.network.edges
    found = Links(since=int(schedule.dates.early_start[node]))
    if network.summary[node] or (network.nodes.done[node] and network.typed_start[node] < NEVER):
        return found
    spare = schedule.passes.spare_minutes(np.ones_like(edges.pushes), schedule.durations, schedule.early)
    reached, per_day = [(node, 0, True)], network.plan.minutes_per_day
    if node in network.shared.tasks:  # several edges lead on from there
        reached = [(int(network.task_starts(np.arange(len(network.nodes.task)))[node]), 0, True)]
    for target, behind, pushing in reached:
        for edge in np.flatnonzero((edges.target == target) & (edges.link != SERVER_LINK)).tolist():
            minutes, pushes = behind + int(spare[edge]), pushing and bool(edges.pushes[edge])
            if edges.link[edge] < 0:
                reached.append((int(edges.source[edge]), minutes, pushes))
                continue
            link, text, moment = _link_words(schedule, edge, node, name)
            if pushes and not minutes:
                found.since = min(found.since, moment)
                found.driving.append(Cause("link", f"{text}.", link.predecessor, 0))
            else:
                length = format_days(abs(minutes) / per_day)
                effect = f"It has {length} to spare" if minutes >= 0 else f"It is overridden by {length}"
                found.others.append(Cause("link", f"{text}. {effect}.", link.predecessor, minutes / per_day))
        if network.summary[network.nodes.task[target]] and pushing and not behind:
            found.driving += _summary_start(schedule, target, name)
    if not found.driving:
        found.driving += _server_waits(schedule, node, spare[edges.link == SERVER_LINK], name)
    return found


def _server_waits(schedule: Schedule, node: int, spare: Ints, name: Namer) -> Iterator[Cause]:
    """`spare` is by server link."""
    if not (handovers := schedule.network.handovers):
        return
    links = handovers.links
    for pool, source, _, servers, _ in links.where((links.target == node) & (spare == 0)).rows():
        holder, until = schedule.tasks[source], minute(wall_time(schedule.early_dates.finish[source]))
        text = f"It waits for the {pool_words(servers, pool)} that {name(holder)} holds until {until}."
        yield Cause("servers", text, holder.id, 0)
    delivered = handovers.where((handovers.target == node) & (handovers.source == SUPPLY))
    for pool, _, _, servers, wall in delivered.where(delivered.wall > -NEVER).rows():
        if schedule.network.calendar_of(node).tick(wall) >> BITS == schedule.early.start[node] >> BITS:
            text = f"It waits for {pool_words(servers, pool)} to arrive on {format_date(wall_time(wall))}."
            yield Cause("servers", text)


def _link_words(schedule: Schedule, edge: int, node: int, name: Namer) -> tuple[Link, str, int]:
    """The edge's link, a sentence for it, and the wall time that it counts from."""
    holder, link = schedule.network.declared(schedule.network.edges, edge)
    before, dates = schedule.position(link.predecessor), schedule.dates
    event, walls = ("finishes", dates.early_finish) if link.type[0] == "F" else ("starts", dates.early_start)
    waits = "finishes after" if link.type[1] == "F" else "starts after"
    subject = "It" if holder is schedule.tasks[node] else f"Its summary {name(holder)}"
    text = f"{subject} {waits} {name(schedule.tasks[before])} {event}, {minute(wall_time(walls[before]))}"
    if schedule.network.summary[before] and event == "finishes" and (last := _last_child(schedule, before)):
        text += f", with {name(last)}"
    lag = f"{'+' if link.lag.amount > 0 else ''}{link.lag}" if link.lag.amount else ""
    why = f": {link.why}" if link.why else ""
    return link, f"{text} ({link.type}{lag}{why})", int(walls[before])


def _last_child(schedule: Schedule, node: int) -> Task | None:
    while node >= 0 and schedule.network.nodes.role[node] != Role.WORK:
        node = int(schedule.driving.main_driver[node])
    return schedule.tasks[node] if node >= 0 else None


def _summary_start(schedule: Schedule, hub: int, name: Namer) -> list[Cause]:
    nodes = schedule.network.nodes
    floor, summary = nodes.start_floor[hub], schedule.tasks[nodes.task[hub]]
    if floor == -NEVER or floor >> BITS != schedule.early.start[hub] >> BITS:
        return []
    if summary.manual:
        return [manual_summary(summary, name)]
    assert summary.constraint
    text = f"Its summary {name(summary)} has the constraint: {constraint_words(summary.constraint)}."
    return [Cause("constraint", text, summary.id)]
