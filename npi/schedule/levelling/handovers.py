"""Who takes over whose servers, held as links, so that an ordinary schedule respects the supply.

Each server passes from a delivery to a task, and from that task to the next. Whatever the tasks then turn
out to take, no two hold the same server at once. This is the resource flow network of project scheduling.
"""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from typing import NamedTuple

import numpy as np

from npi.model.plan.worktime import NEVER, Ints
from npi.schedule.cpm.passes import Passes
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.levelling.demand import check_supply
from npi.schedule.levelling.diagnostics import unfit_reasons
from npi.schedule.levelling.problem import Problem, pinned_tasks
from npi.schedule.levelling.queue import Placed, by_target, queued
from npi.schedule.levelling.usage import Steps, supply_steps
from npi.schedule.levelling.variants import unpinned
from npi.schedule.network.compiler import recounted
from npi.schedule.network.network import SERVER_LINK, SUPPLY, Edges, Flags, Handovers, Network, Role
from npi.schedule.network.ordering import longest_chain_levels

_RELEASE, _TAKE = 0, 1
_MAX_LOOKED_BACK = 20_000
"""Nodes visited, over all tasks, in looking for a predecessor's servers."""


class WithinSupply(NamedTuple):
    schedule: Schedule
    unfit: Mapping[str, str]
    """The tasks that can never fit, each with the reason. They hold no servers in `schedule`."""


def within_supply(schedule: Schedule, goals: Sequence[str]) -> WithinSupply:
    """The same plan with its server links. Work that leads to the first goal has first call.

    The result is kept with the schedule's dates, so an edit that changes none of its inputs reuses it.
    """
    network = schedule.network
    if network.handovers or not (network.plan.servers and network.server_needs):
        return WithinSupply(schedule, {})
    schedule = begun_with_servers(schedule, goals)
    linked, unfit = _kept(schedule, tuple(goals), _inputs(schedule), lambda: _levelled(schedule, goals))
    return WithinSupply(linked, unfit_reasons(schedule, unfit))


def begun_with_servers(schedule: Schedule, goals: Sequence[str]) -> Schedule:
    """Work that `updates: weekly` takes as on plan began once it had its servers. No link holds the rest."""
    compiled = schedule.compiled
    if not (compiled and compiled.countdown and schedule.network.server_needs):
        return schedule
    passes = compiled.countdown.passes
    vars(passes.network)["server_needs"] = schedule.network.server_needs
    unreported = Schedule(passes)  # at the dates for which it was planned
    if check_supply(unreported).state != "exceeded":
        return schedule

    def recount() -> tuple[Schedule, list[int]]:
        network = recounted(compiled, _levelled(unreported, goals)[0].passes)
        vars(network)["server_needs"] = schedule.network.server_needs
        return Schedule(Passes(network)), []

    dates = [each.tobytes() for each in (*unreported.early, unreported.network.nodes.done)]
    return _kept(schedule, ("", *goals), (_inputs(schedule), dates), recount)[0]


def _inputs(schedule: Schedule) -> object:
    """What levelling reads besides the network's nodes and edges."""
    needs = schedule.network.server_needs
    return (
        schedule.network.plan.servers,
        [(pool, rows.tobytes()) for pool, rows in needs.items()],
        [schedule.tasks[task].priority for rows in needs.values() for task in rows[0].tolist()],
        pinned_tasks(schedule),
    )


def _kept(
    schedule: Schedule, key: tuple[str, ...], inputs: object, make: Callable[[], tuple[Schedule, list[int]]]
) -> tuple[Schedule, list[int]]:
    known, network = schedule.server_links.get(key), schedule.network
    made, unfit = known[1:] if known and known[0] == inputs else make()
    if made.tasks is not schedule.tasks or made.network.plan is not network.plan:
        made = made.for_network(replace(made.network, plan=network.plan, tasks=network.tasks))
        vars(made.network)["server_needs"] = network.server_needs
    schedule.server_links[key] = inputs, made, unfit
    return made, unfit


def _levelled(schedule: Schedule, goals: Sequence[str]) -> tuple[Schedule, list[int]]:
    problem, placed = Problem(unpinned(schedule)), Placed(schedule.early.start, [])
    if problem.uses:
        placed = queued(problem, schedule.network.plan.servers, [schedule.position(goal) for goal in goals])
    return _linked(problem, placed), placed.unfit


def _linked(problem: Problem, placed: Placed) -> Schedule:
    network = problem.schedule.network
    found = _handovers(problem, placed)
    level = _levels(network, found)
    if (level < 0).any():
        found = _without_cycles(network, found, level < 0)
        level = _levels(network, found)
    # Finished work that has no dates of its own stays where it was, though a predecessor now waits.
    nodes, edges, early = network.nodes, network.edges, problem.schedule.early
    floors, ceilings = nodes.start_floor.copy(), nodes.start_ceiling.copy()
    stays = edges.target[edges.pushes & problem.settled[edges.target] & ~nodes.done[edges.source]]
    floors[stays] = ceilings[stays] = early.start[stays]
    delivered = found.where(found.source == SUPPLY)
    for number, _ in network.calendars_in_use:
        own = delivered.where((nodes.calendar[delivered.target] == number) & (delivered.wall > -NEVER))
        np.maximum.at(floors, own.target, network.calendars[number].ticks(own.wall))
    # As in levelling, a percent lag keeps the unlevelled length of its summary.
    share = np.where(network.summary[nodes.task[edges.source]], 0, edges.share)
    linked = replace(
        network,
        nodes=replace(nodes, start_floor=floors, start_ceiling=ceilings, level=level),
        edges=_with_links(network, replace(problem.edges, share=share), found),
        handovers=found,
    )
    vars(linked)["server_needs"] = network.server_needs
    return Schedule(Passes(linked), problem.schedule.durations)


def _handovers(problem: Problem, placed: Placed) -> Handovers:
    network, edges = problem.schedule.network, problem.edges
    start, finish = network.walls(placed.starts), network.walls(problem.finishes(placed.starts))
    follows = edges.pushes & edges.from_finish & ~edges.to_finish & (edges.lag >= 0)
    follows &= ~network.nodes.done[edges.source] & ~network.nodes.done[edges.target]
    follows &= network.nodes.role[edges.target] != Role.FIRST_START
    chain = _Chain(*by_target(edges.where(follows), len(start)), len(problem.holders))
    rows: list[tuple[int, ...]] = []
    for number, (pool, use) in enumerate(problem.uses.items()):
        held = use.ahead.where(~np.isin(use.ahead.task, placed.unfit))
        since = -NEVER if network.status is None else int(use.ahead.start.min(initial=network.status))
        free = _free(supply_steps(network.plan.servers, pool), use.past.load(), since)
        events = _events(held.task, held.servers, start, finish, free)
        rows += ((number, *row) for row in chain.handovers(events))
    return Handovers(tuple(problem.uses), *np.array(rows, dtype=np.int64).reshape(-1, 5).T)


def _free(supply: Steps, past: Steps, since: int) -> Steps:
    """The supply less what finished work holds. Up to that wall time it is one step."""
    walls = np.union1d(supply.walls, past.walls)
    walls = walls[walls > since]
    asked = np.append(since, walls)
    return Steps(np.append(-NEVER, walls), np.maximum(0, supply.at(asked) - past.at(asked)))


def _events(tasks: Ints, servers: Ints, start: Ints, finish: Ints, free: Steps) -> Iterator[tuple[int, ...]]:
    """Each is a wall time, a kind, a node or SUPPLY, and a number of servers. A fall in supply takes them."""
    changes = np.diff(free.counts, prepend=0)
    walls, changes = free.walls[changes != 0], changes[changes != 0]
    columns = (
        np.concatenate([walls, finish[tasks], start[tasks]]),
        np.concatenate([changes < 0, np.full_like(tasks, _RELEASE), np.full_like(tasks, _TAKE)]),
        np.concatenate([np.full_like(walls, SUPPLY), tasks, tasks]),
        np.concatenate([np.abs(changes), servers, servers]),
    )
    order = np.lexsort(columns[2::-1])
    return zip(*(column[order].tolist() for column in columns), strict=True)


class _Chain:
    """A task takes the servers of work that it follows anyway, and then those that have been idle longest."""

    def __init__(self, predecessors: list[int], first: list[int], holders: int) -> None:
        self._predecessors, self._first = predecessors, first
        self._reach = _MAX_LOOKED_BACK // max(1, holders)

    def handovers(self, events: Iterator[tuple[int, ...]]) -> Iterator[tuple[int, int, int, int]]:
        """Each is a source, a target, a number of servers and a wall time."""
        idle: deque[list[int]] = deque()  # each holds a source, its idle servers and a wall time
        released: dict[int, list[int]] = {}
        total = 0
        for wall, kind, node, servers in events:
            if kind == _RELEASE:
                released[node] = lot = [node, servers, wall]
                idle.append(lot)
                total += servers
                continue
            own = [] if node == SUPPLY else self._followed(node, released)
            # With enough other servers idle, the plan's own link is the only reason that it waits.
            spare = own and total - sum(lot[1] for lot in own) >= servers
            total -= servers
            for lot in reversed(own):
                if taken := min(servers, lot[1]):
                    lot[1] -= taken
                    servers -= taken
                    if not spare:
                        yield lot[0], node, taken, wall
            for lot, taken in _taken(idle, servers):
                if node != SUPPLY or lot[0] != SUPPLY:
                    yield lot[0], node, taken, lot[2] if lot[0] == SUPPLY else wall

    def _followed(self, node: int, released: Mapping[int, list[int]]) -> list[list[int]]:
        """The idle servers of the nearest work that must finish before the node starts, the nearest last."""
        predecessors, first = self._predecessors, self._first
        reached = list(dict.fromkeys(predecessors[first[node] : first[node + 1]]))
        seen = set(reached)
        for earlier in reached:
            if len(reached) >= self._reach:
                break
            for each in predecessors[first[earlier] : first[earlier + 1]]:
                if each not in seen:
                    seen.add(each)
                    reached.append(each)
        return [released[each] for each in reversed(reached) if each in released]


def _taken(idle: deque[list[int]], servers: int) -> Iterator[tuple[list[int], int]]:
    """Takes them from the lots that have been idle longest.

    If the newest of those is a task's, it goes first: that wait is needed anyway, and may spare the others.
    """
    lots, found = [], 0
    while found < servers:
        lots.append(idle.popleft())
        found += lots[-1][1]
    for lot in reversed(lots) if lots and lots[-1][0] != SUPPLY else lots:
        if taken := min(servers, lot[1]):
            lot[1] -= taken
            servers -= taken
            yield lot, taken
    idle.extendleft(lot for lot in reversed(lots) if lot[1])


def _levels(network: Network, found: Handovers) -> Ints:
    edges, links = network.edges, found.links
    source, target = np.append(edges.source, links.source), np.append(edges.target, links.target)
    return longest_chain_levels(len(network.nodes.task), source, target)


def _without_cycles(network: Network, found: Handovers, stuck: Flags) -> Handovers:
    """A lead or a link to a finish can put a task before its predecessor, which cannot then wait for it.

    Such servers change hands on a fixed date, as if they went back and were delivered again.
    """
    import networkx as nx

    graph: nx.DiGraph[int] = nx.DiGraph()
    for each in (network.edges, found.links):
        inside = stuck[each.source]
        graph.add_edges_from(zip(each.source[inside].tolist(), each.target[inside].tolist(), strict=True))
    component = np.arange(len(stuck))
    for members in nx.strongly_connected_components(graph):
        component[list(members)] = min(members)
    rank = network.nodes.level * len(stuck) + np.arange(len(stuck))
    closes = (component[found.source] == component[found.target]) & (rank[found.source] > rank[found.target])
    closes &= (found.source != SUPPLY) & (found.target != SUPPLY)
    cut = found.where(closes)
    supply = np.full_like(cut.source, SUPPLY)
    parts = (found.where(~closes), cut._replace(source=supply), cut._replace(target=supply))
    return Handovers(found.pools, *np.concatenate([np.array(part[1:]) for part in parts], axis=1))


def _with_links(network: Network, edges: Edges, found: Handovers) -> Edges:
    """The server links come last, in their order."""
    links = found.links
    yes, zeros = np.ones(len(links.source), dtype=np.bool_), np.zeros_like(links.source)
    calendar, link = network.nodes.calendar[links.target], zeros + SERVER_LINK
    added = Edges(links.source, links.target, yes, ~yes, zeros, calendar, link, yes, yes, np.zeros(len(yes)))
    return Edges(*(np.append(getattr(edges, each.name), getattr(added, each.name)) for each in fields(Edges)))
