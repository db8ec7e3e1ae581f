"""A scenario's effect on float, on each gate and on the buffer."""

from dataclasses import dataclass
from math import isclose

from npi.model.diagnostics import InputError
from npi.model.plan.duration import as_timedelta
from npi.model.plan.scenarios import SavedScenario, Scenario
from npi.model.plan.tasks import ServerSupply, Task
from npi.readiness.assessment import Assessment
from npi.readiness.buffer.fever import Baseline, Fever, fever, watched_phase
from npi.readiness.goals import Goal, goal, open_phases
from npi.readiness.what_if.apply import apply_scenario
from npi.readiness.what_if.edits import lost_deliveries
from npi.readiness.what_if.lateness import finish_float_days
from npi.schedule.cpm.schedule import Schedule


@dataclass(frozen=True)
class Move:
    before: Goal
    after: Goal
    days: float
    """Working days later."""

    @property
    def is_known(self) -> bool:
        """Not if a task can never fit its servers, before or after."""
        return not (self.before.unfit_reasons or self.after.unfit_reasons)


@dataclass(frozen=True)
class Delay:
    """One late task, against the float that it has to the main date."""

    task: Task
    days: float
    float_days: float | None
    """None if nothing on the way there waits for it to finish."""

    @property
    def absorbed_days(self) -> float:
        return self.days if self.float_days is None else min(self.days, max(0, self.float_days))


@dataclass(frozen=True)
class Impact:
    scenario: Scenario
    levelled: bool
    """Whether the dates, before and after, respect the supply of servers."""
    main: Move
    """Of the date committed to; with no baseline, of the production gate or else the finish."""
    moves: tuple[Move, ...]
    """Each open gate, then the plan's finish."""
    delays: tuple[Delay, ...]
    buffer: tuple[Fever, Fever] | None
    """Before and after."""
    ttp_days: tuple[int | None, int | None]
    unfit: str = ""
    """Why the plan as it is has no main date: a task can never fit its servers."""
    lost_deliveries: tuple[ServerSupply, ...] = ()
    critical_work: tuple[Task, ...] = ()
    """What takes time on the main date's critical path afterwards."""

    @property
    def matters(self) -> bool:
        return any(
            move.days or move.before.unestimated_reasons != move.after.unestimated_reasons
            for move in self.moves
        )


@dataclass(frozen=True)
class Compared:
    saved: SavedScenario
    impact: Impact | None
    fault: str = ""
    """With no impact: why it no longer fits the plan."""
    node: str | None = None
    """The task or node that the fault is about."""


def impact(
    assessment: Assessment, scenario: Scenario, baseline: Baseline | None = None, *, levelled: bool = False
) -> Impact:
    """On the dates with servers. If `levelled`, or if it changes the servers, every task must then fit."""
    before, after = assessment.with_servers, apply_scenario(assessment, scenario).with_servers
    if after.graph.unfit and (levelled or scenario.servers):
        from npi.readiness.servers import unfit_faults  # slow to import, and seldom needed

        raise InputError(*unfit_faults(after))
    main = _move(before, after, watched_phase(assessment, baseline))
    delays = _delays(before, scenario, main.before)
    if before.schedule.network.handovers or after.schedule.network.handovers:
        # A delay may change who gets the servers first, and then float does not explain the move.
        delays = tuple(each for each in delays if isclose(each.days - each.absorbed_days, main.days))
    return Impact(
        scenario,
        levelled or bool(after.program.servers),
        main,
        moves_between(before, after),
        delays,
        (fever(before, baseline), fever(after, baseline)) if baseline else None,
        (before.ttp_days, after.ttp_days),
        next(iter(main.before.unfit_reasons), ""),
        lost_deliveries(assessment.program, scenario),
        _critical_work(after.schedule, main.after),
    )


def _critical_work(schedule: Schedule, target: Goal) -> tuple[Task, ...]:
    path = map(schedule.position, schedule.path_to(target.node))
    return tuple(schedule.tasks[number] for number in path if schedule.durations[number])


def moves_between(before: Assessment, after: Assessment) -> tuple[Move, ...]:
    """Of each open gate that work leads to, before or after; then of the plan's finish."""
    phases = max(open_phases(before), open_phases(after), key=len)
    return tuple(_move(before, after, each) for each in (*phases, None))


def _move(before: Assessment, after: Assessment, phase_id: str | None) -> Move:
    was, now = goal(before, phase_id), goal(after, phase_id)
    return Move(was, now, before.schedule.days_between(was.date, now.date))


def _delays(before: Assessment, scenario: Scenario, target: Goal) -> tuple[Delay, ...]:
    schedule, per_day = before.schedule, before.program.minutes_per_day
    delays = []
    for node, delay in scenario.late.items():
        timing = schedule.timing(node)
        if delay.elapsed:
            days = schedule.days_between(timing.early_finish, timing.early_finish + as_timedelta(delay))
        else:
            days = delay.minutes(per_day) / per_day
        delays.append(Delay(timing.task, days, finish_float_days(schedule, node, target.node)))
    return tuple(delays)
