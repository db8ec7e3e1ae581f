"""Charging a revision's changed tasks, one at a time in the order of the graph."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from npi.gating.gates.evaluation import ProgramEvaluation
from npi.gating.gates.time_left import StatedDays
from npi.model.diagnostics import NpiError
from npi.model.journal import Charge, Subject
from npi.model.nodes.kinds import is_node_id
from npi.model.nodes.node import Node, nodes_of
from npi.model.plan.tasks import Task, replaced_tasks
from npi.readiness.assessment import Assessment, assess
from npi.readiness.journal.days import waiting_cause
from npi.readiness.journal.moves import driving_path, minutes_between, moves_of, subject_of

MIN_TRIALS, MAX_TRIALS = 12, 200
"""How often one revision is scheduled in part: within these, `_TASKS_TRIED` over the plan's size."""
_TASKS_TRIED = 200_000

_FIELDS_BY_CAUSE = {
    "link_changed": ("after", "parent", "phase", "axis"),
    "estimate_changed": ("estimate", "kind"),
    "new_promise": ("promised",),
    "date_constraint": ("constraint", "manual", "deadline"),
    "calendar": ("calendar", "owner", "assignments"),
    "delay": ("levelling_delay", "splits", "resume"),
    "servers": ("servers", "priority"),
    "ran_long": ("actual_start", "actual_finish", "remaining", "percent_complete"),
}


class _Change(NamedTuple):
    old: Task | None
    new: Task | None
    restated: bool = False
    """Its time left was stated anew, which may be all that changed."""

    @property
    def task(self) -> Task:
        task = self.new or self.old
        assert task
        return task

    @property
    def causes(self) -> list[str]:
        old, new = (task if task and task.active else None for task in (self.old, self.new))
        if not (old and new):
            return ["task_added"] if new else ["task_removed"] if old else []
        was, now = vars(old), vars(new)
        differing = (
            item for item in _FIELDS_BY_CAUSE.items() if any(was[key] != now[key] for key in item[1])
        )
        return list(dict.fromkeys([*(cause for cause, _ in differing), *["ran_long"] * self.restated]))


def edit_charges(before: Assessment, after: Assessment, reason: str) -> Iterator[Charge]:
    """The two differ only in their tasks, and in the days on which those stated their time left."""
    changes = _in_graph_order(_changes(before, after), before, after)
    states = {0: before, len(changes) or 1: after}
    if len(changes) > 1 and before.program.tasks:
        _try_parts(states, _PartialPlan(before.program.tasks, changes))
    for (start, old), (end, new) in pairwise(sorted(states.items())):
        if not (moves := moves_of(old, new)):
            continue
        if len(part := changes[start:end]) == 1:
            charges = _task_charges(old, new, part[0], reason or _new_note(part[0]))
            yield from (_given_back(before, charge) for charge in charges)
        else:
            causes = Counter(cause for change in part for cause in change.causes) or Counter(["ran_long"])
            subject = Subject(after.program.id, "Several tasks at once", "", causes.most_common(1)[0][0])
            yield Charge(subject, reason, moves)


def _given_back(before: Assessment, charge: Charge) -> Charge:
    """A late report of a chain of tasks returns its days to the first, which was charged them."""
    if charge.subject.cause not in ("not_updated", "time_passing"):
        return charge
    (phase,) = charge.minutes
    for task in map(before.schedule.task, driving_path(before, phase)[:1]):
        unstarted = task.is_task and not (task.actual_start or task.time_left or before.program.updates)
        if before.schedule.is_overdue(task.id) or (unstarted and _starts_at_once(before, task.id)):
            return Charge(subject_of(before, task, waiting_cause(before, task)), "", charge.minutes)
    return charge


def _changes(before: Assessment, after: Assessment) -> list[_Change]:
    old, new = before.program.tasks, after.program.tasks
    stated = before.evaluation.stated.days.items() ^ after.evaluation.stated.days.items()
    restated, pairs = {name for name, _ in stated}, replaced_tasks(old, new)
    if pairs is None or restated or any(was.id != now.id for was, now in pairs):
        known = {task.id: task for task in old}
        found = [_Change(known.pop(task.id, None), task, task.id in restated) for task in new]
        found += (_Change(task, None) for task in known.values())
    else:
        found = [_Change(*pair) for pair in pairs]
    return [each for each in found if (each.restated or each.old is not each.new) and each.causes]


def _in_graph_order(changes: list[_Change], before: Assessment, after: Assessment) -> list[_Change]:
    def place(change: _Change) -> tuple[int, int]:
        network = (after if change.new and change.new.active else before).schedule.network
        position = network.index[change.task.id]
        return int(network.nodes.level[position]), position

    return sorted(changes, key=place)


def _new_note(change: _Change) -> str:
    return change.new.notes if change.old and change.new and change.new.notes != change.old.notes else ""


class _PartialPlan:
    """The plan after the first few changes. The links from a task come and go with that task."""

    def __init__(self, tasks: Sequence[Task], changes: Sequence[_Change]) -> None:
        self.changes, self._tasks = changes, {task.id: task for task in tasks}
        self._added = {each.new.id: each.new for each in changes if each.new and not each.old}
        self._removed = {each.task.id for each in changes if not each.new}
        self._followers: dict[str, list[_Change]] = defaultdict(list)
        for change in changes:
            for name in {
                link.predecessor for task in filter(None, (change.old, change.new)) for link in task.after
            }:
                if name in self._added or name in self._removed:
                    self._followers[name].append(change)

    def tasks_after(self, count: int) -> tuple[Task, ...]:
        tasks, applied = dict(self._tasks), self.changes[:count]
        for old, new, _ in applied:
            if new is None:
                assert old
                del tasks[old.id]
            while new:  # a new summary comes with its first task
                tasks[new.id] = new
                new = None if new.parent in tasks else self._added.get(new.parent or "")
        if self._added or self._removed:
            relinked = {each.task.id for done in applied for each in self._followers.get(done.task.id, ())}
            relinked.update(each.task.id for each in applied)
            for change in (each for each in self.changes if each.task.id in tasks):
                name = change.task.id
                tasks[name] = self._linked(tasks[name], change if name in relinked else None, tasks)
        return tuple(tasks.values())

    def _linked(self, task: Task, change: _Change | None, tasks: Mapping[str, Task]) -> Task:
        links = task.after
        if change and change.new:
            leaving = change.old.after if change.old else ()
            links = (*change.new.after, *(link for link in leaving if link.predecessor in self._removed))
        links = tuple(link for link in links if link.predecessor in tasks or is_node_id(link.predecessor))
        parent = task.parent if task.parent in tasks else None
        same = (links, parent) == (task.after, task.parent)
        return task if same else task.model_copy(update={"after": links, "parent": parent})


def _try_parts(states: dict[int, Assessment], plan: _PartialPlan) -> None:
    """Adds the state after each change. With too many, it halves the runs that moved a date most."""
    total = len(plan.changes)
    trials = min(MAX_TRIALS, max(MIN_TRIALS, _TASKS_TRIED // len(states[total].schedule.tasks)))

    def trial(count: int, like: Assessment) -> Assessment | None:
        stated = [change.task.id for change in plan.changes[:count] if change.restated]
        return _mixed(like, plan.tasks_after(count), _with_days(states[0], states[total], stated))

    if total <= trials:
        last = states[0]
        for count in range(1, total):
            if state := trial(count, last):
                states[count] = last = state
        return
    runs: list[tuple[int, int, int]] = []

    def queue(start: int, end: int) -> None:
        if end - start > 1 and (moves := moves_of(states[start], states[end])):
            heapq.heappush(runs, (-max(map(abs, moves.values())), start, end))

    queue(0, total)
    while runs and (trials := trials - 1) >= 0:
        _, start, end = heapq.heappop(runs)
        if state := trial(middle := (start + end) // 2, states[start]):
            states[middle] = state
            queue(start, middle)
            queue(middle, end)


def _with_days(before: Assessment, after: Assessment, task_ids: Sequence[str]) -> ProgramEvaluation:
    """The earlier evaluation, with the days on which those tasks state their time left in the later."""
    new = after.evaluation.stated.days
    changes = {name: new.get(name) for name in task_ids}
    days = {name: day for name, day in {**before.evaluation.stated.days, **changes}.items() if day}
    return replace(before.evaluation, stated=StatedDays(days))


def _mixed(like: Assessment, tasks: tuple[Task, ...], evaluation: ProgramEvaluation) -> Assessment | None:
    """None if that mixture of old and new tasks cannot be scheduled."""
    try:
        return assess(
            like.program.model_copy(update={"tasks": tasks}), evaluation, like.status_date, like=like
        )
    except NpiError:
        return None


def _task_charges(before: Assessment, after: Assessment, change: _Change, reason: str) -> Iterator[Charge]:
    """Where several kinds of field changed, each kind is charged in turn."""
    causes, task, tasks = change.causes, change.task, before.program.tasks
    for cause in causes:
        state: Assessment | None = after
        if cause != causes[-1]:
            fields = {key: vars(task)[key] for key in _FIELDS_BY_CAUSE[cause]}
            tasks = tuple(each.model_copy(update=fields) if each.id == task.id else each for each in tasks)
            state = _mixed(before, tasks, before.evaluation)
        if state is None:
            continue
        for phase, minutes in moves_of(before, state).items():
            if cause == "ran_long" and task.promised:
                yield Charge(subject_of(after, task, "delivery_late"), reason, {phase: minutes})
            elif cause == "ran_long":
                yield from _progress_charges(before, state, task, phase, minutes, reason)
            else:
                yield Charge(subject_of(after, task, cause), reason, {phase: minutes})
        before = state


def _progress_charges(
    before: Assessment, after: Assessment, task: Task, phase: str, minutes: int, reason: str
) -> Iterator[Charge]:
    """Tells apart a rerun that fell due, a late start and a long run.

    Days that were charged while nobody reported are given back under the same cause.
    """
    old, schedule = before.schedule.task(task.id), before.with_servers.schedule
    parts: list[tuple[Subject, str, int]] = []
    for node in nodes_of(map(after.schedule.task, driving_path(after, phase)), Node):
        if node.slip_cause and node.id in schedule.network.index:
            longer = _length(after, node.id) - _length(before, node.id)
            parts.append((subject_of(after, node, node.slip_cause), "", max(0, longer)))
    waiting, expected = waiting_cause(before, old), schedule.start_of(task.id)
    if task.actual_start != old.actual_start or (task.actual_finish and not old.actual_start):
        late = minutes_between(after, expected, after.with_servers.schedule.start_of(task.id))
        held = not old.actual_start and _starts_at_once(before, task.id)
        parts.append(
            (subject_of(after, task, waiting if held and late < 0 else "started_late"), reason, late)
        )
    for subject, why, most in parts:
        if share := sorted((0, most, minutes))[1]:
            yield Charge(subject, why, {phase: share})
            minutes -= share
    if minutes:
        cause = waiting if minutes < 0 and before.schedule.is_overdue(task.id) else "ran_long"
        longer = minutes_between(
            after, schedule.finish_of(task.id), after.with_servers.schedule.finish_of(task.id)
        )
        if longer * minutes <= 0 and (before.with_servers is not before or after.with_servers is not after):
            cause = "servers"  # its own finish does not explain it: the queue for servers changed
        yield Charge(subject_of(after, task, cause), reason, {phase: minutes})


def _length(assessment: Assessment, node: str) -> int:
    return int(assessment.schedule.durations[assessment.schedule.position(node)])


def _starts_at_once(assessment: Assessment, task_id: str) -> bool:
    day, start = assessment.status_date, assessment.with_servers.schedule.start_of(task_id)
    return day is not None and assessment.schedule.days_between(day, start) <= 0
