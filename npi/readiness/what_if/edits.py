"""A scenario's changes to tasks and servers, made on a copy of the program."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import dropwhile
from typing import TypeVar, cast

from npi.model.diagnostics import Diagnostic, InputError, NotFound, suggest
from npi.model.nodes.kinds import names_node
from npi.model.plan.duration import Duration
from npi.model.plan.links import Link, LinkType
from npi.model.plan.scenarios import Scenario
from npi.model.plan.tasks import ServerSupply, Task
from npi.model.program.criteria import Criterion
from npi.model.program.program import Program
from npi.model.program.references import link_targets
from npi.readiness.what_if.lateness import delayed, with_time_left
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.network.network import needs_of

_Waiting = TypeVar("_Waiting", Task, Criterion)


class ScenarioError(InputError):
    """It names the task or node at fault, so that a page can link to it."""

    def __init__(self, node: str, message: str, remedy: str) -> None:
        super().__init__(Diagnostic("scenario", message, remedy))
        self.node = node


def edited_program(program: Program, schedule: Schedule, scenario: Scenario) -> Program:
    """`schedule` is the program's as it stands, from which a delay is counted."""
    ways = Counter([*scenario.late, *scenario.estimates, *scenario.remaining, *set(scenario.drop)])
    if both := sorted(name for name, count in ways.items() if count > 1):
        message = f'"{schedule.task(both[0]).title}" is changed in two ways'
        raise ScenarioError(both[0], message, "Make it late, re-estimate it or drop it.")
    tasks = {task.id: task for task in program.tasks}
    for name, estimate in scenario.estimates.items():
        tasks[name] = _re_estimated(schedule, _task(tasks, name).id, estimate)
    for name, delay in scenario.late.items():
        if not names_node(program, name):
            tasks[name] = made_late(schedule, _task(tasks, name).id, delay)
    for name, length in scenario.remaining.items():
        if not names_node(program, name):
            tasks[name] = shortened(schedule, _task(tasks, name).id, length)
    for name, predecessors in scenario.unlink.items():
        tasks[name] = _unlinked(schedule, _task(tasks, name), predecessors)
    for name, links in scenario.link.items():
        for link in links:
            if link.predecessor in tasks:
                _task(tasks, link.predecessor)  # a link from an inactive task would silently do nothing
        tasks[name] = _linked(_task(tasks, name), links, link_targets(program))
    for name in scenario.drop:
        _require_unfinished(schedule, _task(tasks, name).id)
    changed = {"tasks": tuple(tasks.values()), "servers": _supply(program, scenario.servers)}
    edited = program.model_copy(update=changed)
    return without_tasks(edited, scenario.drop) if scenario.drop else edited


def made_late(schedule: Schedule, node: str, delay: Duration) -> Task:
    return delayed(schedule, _open_work(schedule, node), delay)


def shortened(schedule: Schedule, node: str, left: Duration) -> Task:
    return with_time_left(schedule, _open_work(schedule, node), left)


def _re_estimated(schedule: Schedule, name: str, estimate: Duration) -> Task:
    """Stated remaining time, a typed finish and a promise would override the estimate, so they follow it."""
    task, per_day = schedule.tasks[_open_work(schedule, name)], schedule.network.plan.minutes_per_day
    changes: dict[str, object] = {"estimate": estimate, "promised": None}
    if task.remaining and task.estimate and task.estimate.elapsed == estimate.elapsed:
        left = task.remaining.minutes(per_day) + estimate.minutes(per_day) - task.estimate.minutes(per_day)
        changes["remaining"] = Duration.of_minutes(max(0, left), per_day, estimate.elapsed)
    elif task.remaining:
        changes["remaining"] = None
    if task.manual:
        changes["manual"] = task.manual.model_copy(update={"finish": None})
    return task.model_copy(update=changes)


def _open_work(schedule: Schedule, node: str) -> int:
    number = schedule.position(node)
    if schedule.network.summary[number]:
        message = f'"{schedule.task(node).title}" is a summary'
        raise ScenarioError(node, message, "Name one of its tasks.")
    _require_unfinished(schedule, node)
    return number


def _require_unfinished(schedule: Schedule, node: str) -> None:
    number = schedule.position(node)
    if schedule.network.nodes.done[number]:
        if schedule.tasks[number].is_task and not schedule.network.finished[number]:
            message = f'"{schedule.task(node).title}" was due to finish, and is taken as finished on plan'
            raise ScenarioError(node, message, "If it has not, record the time that it has left.")
        message = f'"{schedule.task(node).title}" has finished'
        raise ScenarioError(node, message, "Name work that is still to do.")


def _task(tasks: Mapping[str, Task], name: str) -> Task:
    if name not in tasks:
        raise NotFound("task", name, tasks)
    if not tasks[name].active:
        message = f'"{tasks[name].title}" is inactive'
        raise ScenarioError(name, message, "Name work that is in the plan.")
    return tasks[name]


def _unlinked(schedule: Schedule, task: Task, predecessors: Sequence[str]) -> Task:
    present = [link.predecessor for link in task.after]
    inherited = {link.predecessor: above.title for above in schedule.lineage(task) for link in above.after}
    for name in predecessors:
        if name not in present:
            remedy = suggest(name, present)
            if name in inherited:
                remedy = f'Its summary "{inherited[name]}" has that link: unlink the summary.'
            raise ScenarioError(task.id, f'"{task.title}" has no link from "{name}"', remedy)
    kept = tuple(link for link in task.after if link.predecessor not in predecessors)
    return task.model_copy(update={"after": kept})


def _linked(task: Task, links: Sequence[Link], known: set[str]) -> Task:
    added = {link.predecessor for link in links}
    if unknown := sorted(added - known):
        raise NotFound("task", unknown[0], sorted(known))
    kept = (link for link in task.after if link.predecessor not in added)
    return task.model_copy(update={"after": (*kept, *links)})


def _supply(program: Program, changes: Sequence[ServerSupply]) -> tuple[ServerSupply, ...]:
    if not changes:
        return program.servers
    pools = {each.pool for each in program.servers}.union(*map(needs_of, program.tasks))
    supply = list(program.servers)
    for change in sorted(changes, key=lambda each: each.since):
        if change.pool not in pools:
            raise NotFound("pool of servers", change.pool, sorted(pools))
        supply = [each for each in supply if each.pool != change.pool or each.since < change.since]
        supply.append(change)
    return tuple(supply)


def lost_deliveries(program: Program, scenario: Scenario) -> tuple[ServerSupply, ...]:
    """The later totals of the plan that the scenario's own replace."""
    kept = {(each.pool, each.since) for each in _supply(program, scenario.servers)}
    return tuple(each for each in program.servers if (each.pool, each.since) not in kept)


def keeping_deliveries(program: Program, change: ServerSupply) -> tuple[ServerSupply, ...]:
    """That total, and the pool's planned ones from the first that is higher."""
    pool = sorted((each for each in program.servers if each.pool == change.pool), key=lambda each: each.since)
    later = (each for each in pool if each.since > change.since)
    return change, *dropwhile(lambda each: each.count <= change.count, later)


def without_tasks(program: Program, names: Collection[str]) -> Program:
    """They stay in the plan as inactive. A summary takes its unfinished tasks with it."""
    tasks = {task.id: task for task in program.tasks}
    children = defaultdict(list)
    for task in program.tasks:
        if task.active and task.parent:
            children[task.parent].append(task.id)
    inside = list(names)
    for name in inside:
        inside += children.get(name, ())
    dropped = {name for name in inside if name not in children and not tasks[name].finished}
    emptied = list(dropped)
    for name in emptied:
        if (parent := tasks[name].parent) and parent not in dropped and dropped.issuperset(children[parent]):
            dropped.add(parent)
            emptied.append(parent)
    waits = {name: [*_own_and_inherited(tasks, name), *map(Link, children.get(name, ()))] for name in dropped}
    kept = tuple(
        task.model_copy(update={"active": False}) if task.id in dropped else _bridged(task, waits)
        for task in program.tasks
    )
    criteria = tuple(_bridged(criterion, waits) for criterion in program.criteria)
    return program.model_copy(update={"tasks": kept, "criteria": criteria})


def _own_and_inherited(tasks: Mapping[str, Task], name: str | None) -> Iterator[Link]:
    while name:
        yield from tasks[name].after
        name = tasks[name].parent


def _bridged(item: _Waiting, waits: Mapping[str, Sequence[Link]]) -> _Waiting:
    """A link from a dropped task gives way to that task's own links, with their lags."""
    if not any(link.predecessor in waits for link in item.after):
        return item
    links = list(dict.fromkeys(item.after))
    seen = set(links)
    for link in links:
        for earlier in waits.get(link.predecessor, ()):
            joined = earlier._replace(type=cast(LinkType, earlier.type[0] + link.type[1]))
            if joined not in seen:
                seen.add(joined)
                links.append(joined)
    return item.model_copy(update={"after": tuple(link for link in links if link.predecessor not in waits)})
