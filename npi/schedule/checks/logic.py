"""Checks of the plan as written: its links, and each unfinished task's float, length and owner."""

from collections.abc import Callable

import numpy as np

from npi.model.plan.links import Link
from npi.model.plan.worktime import NEVER, Ints
from npi.schedule.checks.check import NOTHING_LEFT, Check, CountRule, Rule, Scope
from npi.schedule.network.constraints import is_pinned
from npi.schedule.network.network import Flags

INJECTED_DAYS = 600
_ARRIVES = 0.9  # weekends and shutdowns can swallow a little of it

_MISSING = CountRule(
    "missing-links",
    "Missing links",
    5,
    "No predecessor or no successor",
    "Link each to what it needs and feeds.",
)
_LEADS = CountRule("leads", "Leads", 0, "Negative lag", "Split the predecessor, or use an SS link.", "link")
_LAGS = CountRule("lags", "Lags", 5, "Positive lag", "Make the wait a task with an owner.", "link")
_TYPES = CountRule(
    "link-types", "Link types", 10, "Not finish-to-start", "Split the tasks, and link them FS.", "link"
)
_HARD = CountRule(
    "hard-constraints", "Hard constraints", 5, "A date that overrides links", "Use a deadline instead."
)
_DELAY = Rule(
    "critical-path",
    "Critical path test",
    "a delay reaches the finish",
    "Remove the pin, or add the missing link.",
)


LONG_DAYS = 44

_HIGH_FLOAT = CountRule(
    "high-float", "High float", 5, f"Over {LONG_DAYS} days of float", "Look for a missing successor."
)
_NEGATIVE_FLOAT = CountRule(
    "negative-float",
    "Negative float",
    0,
    "Late for a deadline or constraint",
    "Shorten the path, or move the date.",
)
_LONG = CountRule(
    "long-tasks", "Long tasks", 5, f"Over {LONG_DAYS} days long", "Split each into steps that can be tracked."
)
_UNOWNED = CountRule("unowned-work", "Work without an owner", 0, "No owner", "Set each task's `owner`.")


def missing_links(scope: Scope) -> Check:
    """A summary's links count for its tasks. A plan may have one first task and one last."""
    edges, dates = scope.network.edges, scope.schedule.dates
    follows, leads_on = (_linked(scope, ends[edges.link >= 0]) for ends in (edges.target, edges.source))
    if firsts := [number for number in scope.details if not follows[number]]:
        follows[min(firsts, key=lambda n: (dates.early_start[n], not leads_on[n]))] = True
    if lasts := [number for number in scope.details if not leads_on[number]]:
        last = max(lasts, key=lambda n: (dates.early_finish[n], follows[n]))
        leads_on[last] = dates.early_finish[last] == dates.early_finish[scope.details].max()
    loose = [number for number in scope.unfinished if not (follows[number] and leads_on[number])]
    return _MISSING.judge(scope, loose, len(scope.unfinished))


def _linked(scope: Scope, nodes: Ints) -> Flags:
    network = scope.network
    linked = np.zeros(len(scope.tasks), dtype=np.bool_)
    linked[network.nodes.task[nodes]] = True
    for children in reversed(network.children_by_level):
        linked[children] |= linked[network.parent[children]]
    return linked


def _of_links(rule: CountRule, scope: Scope, offends: Callable[[Link], bool]) -> Check:
    offenders = [number for number, link in scope.links if offends(link)]
    return rule.judge(scope, offenders, len(scope.links), "No link leads to an unfinished task.")


def leads(scope: Scope) -> Check:
    return _of_links(_LEADS, scope, lambda link: link.lag.amount < 0)


def lags(scope: Scope) -> Check:
    return _of_links(_LAGS, scope, lambda link: link.lag.amount > 0)


def link_types(scope: Scope) -> Check:
    return _of_links(_TYPES, scope, lambda link: link.type != "FS")


def hard_constraints(scope: Scope) -> Check:
    pinned = [number for number in scope.unfinished if is_pinned(scope.tasks[number])]
    return _HARD.judge(scope, pinned, len(scope.unfinished))


def delay_reaches_finish(scope: Scope) -> Check:
    """Delays the first task on the critical path, and sees whether the last one moves as far."""
    schedule, network = scope.schedule, scope.network
    path = [schedule.position(task_id) for task_id in schedule.path_to()]
    if not scope.unfinished or not path:
        return _DELAY.not_judged(NOTHING_LEFT)
    before = network.walls(schedule.early.start)
    floors = np.full_like(schedule.durations, -NEVER)
    floors[path[0]] = network.ticks_at(int(before[path[0]]) + INJECTED_DAYS * 1440)[path[0]]
    moved = (network.walls(schedule.passes.forward(schedule.durations, floors).start) - before) / 1440
    arrives = float(moved[path[-1]]) / INJECTED_DAYS
    injected = f'A delay of {INJECTED_DAYS} days to "{scope.tasks[path[0]].title}"'
    if arrives >= _ARRIVES:
        return _DELAY.judged(True, f"{injected} reaches the finish.", min(1, arrives), ())
    stop = next(number for number in path if moved[number] < _ARRIVES * INJECTED_DAYS)
    summary = f'{injected} stops at "{scope.tasks[stop].title}".'
    if stop == path[0]:
        summary = f'The critical path starts at "{scope.tasks[stop].title}", which no delay moves.'
    return _DELAY.judged(False, summary, max(0, arrives), scope.ids([stop]))


def high_float(scope: Scope) -> Check:
    days = scope.schedule.total_float_days
    return _HIGH_FLOAT.judge(
        scope, [n for n in scope.unfinished if days[n] > LONG_DAYS], len(scope.unfinished)
    )


def negative_float(scope: Scope) -> Check:
    days = scope.schedule.total_float_days
    return _NEGATIVE_FLOAT.judge(scope, [n for n in scope.unfinished if days[n] < 0], len(scope.unfinished))


def long_tasks(scope: Scope) -> Check:
    long = [number for number in scope.unfinished if _working_days(scope, number) > LONG_DAYS]
    return _LONG.judge(scope, long, len(scope.unfinished))


def _working_days(scope: Scope, number: int) -> float:
    """The whole of it, also once it has begun."""
    task, per_day = scope.tasks[number], scope.network.plan.minutes_per_day
    minutes = max(
        int(scope.schedule.durations[number]), task.estimate.minutes(per_day) if task.estimate else 0
    )
    if scope.network.is_elapsed(number):
        start = int(scope.schedule.dates.early_start[number])
        minutes = int(scope.schedule.calendar.work_between(start, start + minutes))
    return minutes / per_day


def unowned_work(scope: Scope) -> Check:
    """A milestone is not work."""
    work = [number for number in scope.unfinished if scope.schedule.durations[number]]
    unowned = [number for number in work if not scope.tasks[number].owner]
    return _UNOWNED.judge(scope, unowned, len(work), "No unfinished task takes any time.")
