"""Every task's drag at once, where a date is a sum of lengths.

Shortening a task changes only the paths through it. So the new finish is the later of the longest path
through the emptied task, and the longest path that avoids it. With the nodes in order, a path avoids a node
by an edge that jumps over it.
"""

import numpy as np

from npi.model.plan.worktime import BITS, NEVER, Ints
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.network.network import Edges, Network, Role

_NO_PATH = -NEVER >> BITS


def is_additive(network: Network) -> bool:
    """One calendar, fixed lags, no link from a summary's start, and no ceiling on work that can move."""
    nodes, edges = network.nodes, network.edges.where(network.edges.pushes)
    return not (
        nodes.calendar.any()
        or edges.lag_calendar.any()
        or edges.share.any()
        or (nodes.role == Role.FIRST_START).any()
        or (network.pinned & ~nodes.done).any()
        or (nodes.done[edges.target] & ~nodes.done[edges.source]).any()
    )


def drag_by_longest_paths(schedule: Schedule, goal: int | None) -> Ints:
    """By node, in working minutes."""
    nodes, length = schedule.network.nodes, schedule.durations
    edges = schedule.network.edges
    edges = edges.where(edges.pushes & ~nodes.done[edges.target])
    early = schedule.passes.forward(length) if schedule.network.as_late_as_possible.size else schedule.early
    head = early.start >> BITS
    floor = np.where(nodes.done, head, nodes.start_floor >> BITS)
    finish_floor = np.where(nodes.done, _NO_PATH, nodes.finish_floor >> BITS)
    ending = np.full_like(length, _NO_PATH)
    ending[slice(len(schedule.tasks)) if goal is None else goal] = 0
    leaving, arriving = length[edges.source] * edges.from_finish, length[edges.target] * edges.to_finish
    tail = _tails(edges, nodes.level, edges.lag + leaving - arriving, ending + length)

    before, after = head[edges.source] + leaving + edges.lag, tail[edges.target] - arriving
    emptied_start, emptied_tail = np.maximum(floor, finish_floor), ending.copy()
    np.maximum.at(emptied_start, edges.target, before)
    np.maximum.at(emptied_tail, edges.source, edges.lag + after)

    place = np.argsort(np.argsort(nodes.level, kind="stable"))
    avoiding = _greatest_covering(place[edges.source] + 1, place[edges.target], before + after, len(place))
    starting_later = _greatest_before(len(place) - 1 - place, np.maximum(floor, finish_floor - length) + tail)
    ending_sooner = _greatest_before(place, head + length + ending)
    emptied = np.max([emptied_start + emptied_tail, avoiding[place], starting_later, ending_sooner], axis=0)
    drag: Ints = (head + length + ending).max() - emptied
    return drag


def _tails(edges: Edges, level: Ints, weights: Ints, own: Ints) -> Ints:
    """The longest way from each node's start to the goal."""
    tail, order = own.tolist(), np.argsort(-level[edges.source], kind="stable")
    columns = (column[order].tolist() for column in (edges.source, edges.target, weights))
    for source, target, weight in zip(*columns, strict=True):
        if (through := weight + tail[target]) > tail[source]:
            tail[source] = through
    return np.array(tail, dtype=np.int64)


def _greatest_before(place: Ints, values: Ints) -> Ints:
    """For each node, the greatest value among the nodes in earlier places."""
    placed = np.full(len(place) + 1, _NO_PATH)
    placed[place + 1] = values
    greatest: Ints = np.maximum.accumulate(placed)[place]
    return greatest


def _greatest_covering(first: Ints, stop: Ints, values: Ints, count: int) -> Ints:
    """For each place, the greatest value whose range holds it. A range is two blocks of a power of two."""
    some = stop > first
    first, stop, values = first[some], stop[some], values[some]
    power = np.log2(stop - first).astype(np.int64)
    blocks = np.full(count, _NO_PATH)
    for exponent in range(power.max(initial=0), -1, -1):
        size, chosen = 1 << exponent, power == exponent
        blocks[size:] = np.maximum(blocks[size:], blocks[:-size])
        np.maximum.at(blocks, first[chosen], values[chosen])
        np.maximum.at(blocks, stop[chosen] - size, values[chosen])
    return blocks
