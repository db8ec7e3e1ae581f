"""A scenario's changes to tasks and servers, made on a copy of the program."""

from collections.abc import Mapping, Sequence

from npi.model.diagnostics import Diagnostic, InputError, NotFound, raise_errors, suggest
from npi.model.duration import ZERO, Duration
from npi.model.links import Link
from npi.model.nodes import node_kind
from npi.model.plan import DEFAULT_POOL, Constraint, ServerSupply, Task
from npi.model.program import Program
from npi.model.references import link_targets
from npi.model.scenarios import Scenario
from npi.readiness.what_if.dropping import without_tasks
from npi.schedule.advance import after_work
from npi.schedule.network import ELAPSED_CALENDAR
from npi.schedule.schedule import Schedule
from npi.schedule.worktime import NEVER, wall_time


def edited_program(program: Program, schedule: Schedule, scenario: Scenario) -> Program:
    """`schedule` is the program's as it stands, from which a delay is counted."""
    if both := sorted(
        {*scenario.late} & {*scenario.estimates} | {*scenario.late, *scenario.estimates} & {*scenario.drop}
    ):
        message = f'"{both[0]}" is changed in two ways'
        raise InputError(Diagnostic("scenario", message, "Make it late, re-estimate it or drop it."))
    tasks = {task.id: task for task in program.tasks}
    for name, estimate in scenario.estimates.items():
        _task(tasks, name)
        tasks[name] = _re_estimated(schedule, name, estimate)
    for name, delay in scenario.late.items():
        if node_kind(name) == "task":
            tasks[name] = delayed(schedule, name, delay)
    for name, predecessors in scenario.unlink.items():
        tasks[name] = _unlinked(_task(tasks, name), predecessors)
    for name, links in scenario.link.items():
        tasks[name] = _linked(_task(tasks, name), links, link_targets(program))
    for name in scenario.drop:
        _require_unfinished(schedule, _task(tasks, name).id)
    changed = {"tasks": tuple(tasks.values()), "servers": _supply(program, scenario.servers)}
    edited = program.model_copy(update=changed)
    return without_tasks(edited, scenario.drop) if scenario.drop else edited


def delayed(schedule: Schedule, node: str, delay: Duration) -> Task:
    """The node, starting as it does now and finishing that much later."""
    network, number = schedule.network, _open_work(schedule, node)
    task, per_day = schedule.tasks[number], network.plan.minutes_per_day
    worktime, finish = (
        network.calendars[network.nodes.calendar[number]],
        int(schedule.dates.early_finish[number]),
    )
    elapsed, extra = bool(network.nodes.calendar[number] == ELAPSED_CALENDAR), delay.minutes(per_day)
    if elapsed != delay.elapsed:
        later = finish + extra if delay.elapsed else after_work(schedule.calendar, finish, extra)
        extra = max(0, int(worktime.work_between(finish, later)))
    estimate = (task.estimate or ZERO).minutes(per_day) + extra
    changes: dict[str, object] = {"estimate": Duration.of_minutes(estimate, per_day, elapsed)}
    if task.actual_start or task.remaining or task.percent_complete or task.manual:
        changes["remaining"] = Duration.of_minutes(int(schedule.durations[number]) + extra, per_day, elapsed)
    held = network.edges.to_finish[network.edges.target == number].any()
    if extra and (held or network.nodes.finish_floor[number] > -NEVER):
        # It is placed by its finish, so a longer estimate alone would only make it start sooner.
        ends = after_work(worktime, finish, extra)
        changes["constraint"] = Constraint(type="finish_no_earlier_than", date=wall_time(ends))
    return task.model_copy(update=changes)


def _re_estimated(schedule: Schedule, name: str, estimate: Duration) -> Task:
    """Stated remaining time and a typed finish would override the estimate, so they follow it."""
    task, per_day = schedule.tasks[_open_work(schedule, name)], schedule.network.plan.minutes_per_day
    changes: dict[str, object] = {"estimate": estimate}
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
        raise InputError(Diagnostic("scenario", f'"{node}" is a summary', "Name one of its tasks."))
    _require_unfinished(schedule, node)
    return number


def _require_unfinished(schedule: Schedule, node: str) -> None:
    if schedule.network.nodes.done[schedule.position(node)]:
        raise InputError(Diagnostic("scenario", f'"{node}" has finished', "Name work that is still to do."))


def _task(tasks: Mapping[str, Task], name: str) -> Task:
    if name not in tasks:
        raise NotFound("task", name, tasks)
    return tasks[name]


def _unlinked(task: Task, predecessors: Sequence[str]) -> Task:
    present = [link.predecessor for link in task.after]
    raise_errors(
        Diagnostic("scenario", f'"{task.id}" has no link from "{name}"', suggest(name, present))
        for name in predecessors
        if name not in present
    )
    return task.model_copy(
        update={"after": tuple(each for each in task.after if each.predecessor not in predecessors)}
    )


def _linked(task: Task, links: Sequence[Link], known: set[str]) -> Task:
    added = {link.predecessor for link in links}
    if unknown := sorted(added - known):
        raise NotFound("task", unknown[0], sorted(known))
    return task.model_copy(
        update={"after": (*(each for each in task.after if each.predecessor not in added), *links)}
    )


def _supply(program: Program, changes: Sequence[ServerSupply]) -> tuple[ServerSupply, ...]:
    supply = list(program.servers)
    for change in sorted(changes, key=lambda each: each.since):
        pools = {each.pool for each in program.servers}
        pools |= {
            pool
            for t in program.tasks
            if t.servers
            for pool in (t.servers if isinstance(t.servers, dict) else [DEFAULT_POOL])
        }
        if change.pool not in pools:
            raise NotFound("pool of servers", change.pool, sorted(pools))
        supply = [*(each for each in supply if each.pool != change.pool or each.since < change.since), change]
    return tuple(supply)
