"""Long poles: the work that sets a gate's date, and the days gained by shortening or unlinking it."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Literal

import numpy as np

from npi.model.diagnostics import Diagnostic, InputError
from npi.model.plan.duration import Duration
from npi.model.plan.links import Link
from npi.model.plan.scenarios import Scenario
from npi.model.plan.staffing import ELAPSED_CALENDAR
from npi.model.plan.tasks import Task
from npi.model.plan.worktime import Ints, wall_time
from npi.readiness.assessment import Assessment
from npi.readiness.goals import Goal, goal
from npi.schedule.batch.forward import Runs
from npi.schedule.batch.trials import Trials
from npi.schedule.cpm.schedule import Schedule
from npi.schedule.drag import drag_days
from npi.schedule.drag.cuts import successive_cuts
from npi.schedule.progress import Progress

DEFAULT_CUT_PERCENT, DEFAULT_STEPS, MAX_STEPS = 25.0, 10, 200
MAX_LINKS_TRIED = 500
WORTHWHILE_SHARE = 0.25
"""Returns diminish once no later step gains this share of what the best step does."""


@dataclass(frozen=True)
class Pole:
    task: Task
    """Any node of the graph: rework, a review or a veto can be a pole."""
    remaining_days: float
    drag_days: float


@dataclass(frozen=True)
class JointDrag:
    """The days gained if one owner's or axis's remaining work took no time. Not the sum of its drags."""

    name: str | None
    drag_days: float


@dataclass(frozen=True)
class LongPoles:
    goal: Goal
    poles: tuple[Pole, ...]
    """Those with any drag, the greatest first."""
    owners: tuple[JointDrag, ...]
    axes: tuple[JointDrag, ...]


@dataclass(frozen=True)
class Step:
    tasks: tuple[Task, ...]
    gain_days: float
    total_days: float
    date: datetime
    lengths: tuple[Duration, ...]
    """The time that each of its tasks has left once it is cut."""

    @property
    def lengths_typed(self) -> list[str]:
        return list(map(str, self.lengths))


@dataclass(frozen=True)
class CuttingPlan:
    goal: Goal
    cut_percent: float
    steps: tuple[Step, ...]
    diminishes_after: int | None
    """How many steps are worth taking. None if returns still held at the last step tried."""

    def scenario(self, steps: int) -> Scenario:
        """The first so many steps, since each gains what it does only after those before it."""
        cuts = (zip(step.tasks, step.lengths, strict=True) for step in self.steps[:steps])
        return Scenario(remaining={task.id: length for each in cuts for task, length in each})


@dataclass(frozen=True)
class Decoupling:
    link: Link
    successor: Task
    gain_days: float


@dataclass(frozen=True)
class Decouplings:
    goal: Goal
    links: tuple[Decoupling, ...]
    """Each gain is for that link alone. The greatest comes first."""
    untried: int
    """Driving links beyond MAX_LINKS_TRIED, which follow the shortest tasks."""


def long_poles(assessment: Assessment, phase_id: str | None, progress: Progress | None = None) -> LongPoles:
    schedule, target = assessment.schedule, goal(assessment, phase_id)
    drag = drag_days(schedule, target.node, progress)
    dragging = sorted(np.flatnonzero(drag).tolist(), key=lambda n: -drag[n])
    poles = tuple(Pole(schedule.tasks[n], _remaining_days(schedule, n), float(drag[n])) for n in dragging)
    trials = _trials(schedule, target)
    return LongPoles(target, poles, _joint_drag(trials, "owner"), _joint_drag(trials, "axis"))


def cutting_plan(
    assessment: Assessment,
    phase_id: str | None,
    cut_percent: float = DEFAULT_CUT_PERCENT,
    most_steps: int = DEFAULT_STEPS,
    progress: Progress | None = None,
    *,
    rounded: bool = False,
) -> CuttingPlan:
    """Each step cuts a pole that has not been cut yet by that share of its remaining time.

    With `rounded`, each is cut to a length that a person would plan: see `rounded_cut`.
    """
    if not (0 < cut_percent <= 100 and 1 <= most_steps <= MAX_STEPS):
        message = f"A plan of {most_steps} steps that each cut {cut_percent:g}% cannot be made"
        remedy = f"Cut more than 0% and at most 100%, in 1 to {MAX_STEPS} steps."
        raise InputError(Diagnostic("cut", message, remedy))
    schedule, target = assessment.schedule, goal(assessment, phase_id)
    cut = np.rint(schedule.durations * cut_percent / 100).astype(np.int64)
    if rounded:
        cut = rounded_cut(schedule, cut_percent)
    cut[schedule.network.nodes.done] = 0
    steps, total, per_day = list[Step](), 0, assessment.program.minutes_per_day
    for each in islice(successive_cuts(_trials(schedule, target), schedule.durations - cut), most_steps):
        total += each.gain
        tasks = tuple(schedule.tasks[n] for n in each.tasks)
        lengths = tuple(
            Duration.of_minutes(int(schedule.durations[n] - cut[n]), per_day, schedule.network.is_elapsed(n))
            for n in each.tasks
        )
        when = wall_time(each.after.finish_wall)
        steps.append(Step(tasks, each.gain / per_day, total / per_day, when, lengths))
        if progress:
            progress(len(steps), most_steps)
    threshold = WORTHWHILE_SHARE * max((step.gain_days for step in steps), default=0)
    worthwhile = max((n for n, step in enumerate(steps, start=1) if step.gain_days >= threshold), default=0)
    return CuttingPlan(target, cut_percent, tuple(steps), worthwhile if worthwhile < most_steps else None)


def rounded_cut(schedule: Schedule, percent: float) -> Ints:
    """By node: the minutes to cut that leave whole days, or half days of work that takes under four."""
    network, left = schedule.network, schedule.durations
    day = np.where(network.nodes.calendar == ELAPSED_CALENDAR, 1440, network.plan.minutes_per_day)
    unit, exact = np.where(left < 4 * day, day / 2, day), left * (1 - percent / 100)
    length = np.floor(exact / unit + 0.5) * unit
    length = np.where(length < left, length, length - unit)
    cut: Ints = left - np.rint(np.where(length > 0, length, exact)).astype(np.int64)
    return cut


def decouplings(
    assessment: Assessment, phase_id: str | None, progress: Progress | None = None
) -> Decouplings:
    """Only the links that tasks declare: those that the gates imply are rules, not choices."""
    schedule, target = assessment.schedule, goal(assessment, phase_id)
    trials = _trials(schedule, target)
    edges, holder = trials.runs.layout.edges, schedule.network.nodes.task
    declared = [
        edge
        for edge in trials.support.tolist()
        if edges.link[edge] >= 0 and schedule.tasks[holder[edges.target[edge]]].is_task
    ]
    declared.sort(key=lambda edge: -schedule.durations[edges.source[edge]])
    tried = np.array(declared[:MAX_LINKS_TRIED], dtype=np.int64)
    gains = trials.gains_without(tried, progress)
    found = []
    for edge, gain in zip(tried[gains > 0].tolist(), gains[gains > 0].tolist(), strict=True):
        successor, link = schedule.network.declared(edges, edge)
        found.append(Decoupling(link, successor, gain / assessment.program.minutes_per_day))
    found.sort(key=lambda each: -each.gain_days)
    return Decouplings(target, tuple(found), len(declared) - len(tried))


def _trials(schedule: Schedule, target: Goal) -> Trials:
    node = None if target.node is None else schedule.position(target.node)
    return Trials(Runs(schedule.network), schedule.durations, node)


def _remaining_days(schedule: Schedule, task: int) -> float:
    return int(schedule.durations[task]) / schedule.network.day_minutes(task)


def _joint_drag(trials: Trials, field: Literal["owner", "axis"]) -> tuple[JointDrag, ...]:
    network = trials.runs.network
    members = defaultdict(list)
    for n in np.flatnonzero(~network.nodes.done[: len(network.tasks)]).tolist():
        members[getattr(network.tasks[n], field)].append(n)
    if members.keys() <= {None}:
        return ()
    names = list(dict.fromkeys(getattr(network.tasks[n], field) for n in trials.supporting_tasks))
    gains = trials.gains([np.array(members[name]) for name in names], np.zeros_like(trials.durations))
    days = (gains / network.plan.minutes_per_day).tolist()
    found = (JointDrag(name, drag) for name, drag in zip(names, days, strict=True) if drag > 0)
    return tuple(sorted(found, key=lambda each: -each.drag_days))
