"""A scenario's effect on float, on each gate and on the buffer."""

from dataclasses import dataclass, replace

from npi.model.plan.duration import as_timedelta
from npi.model.plan.graph_ids import gate_node
from npi.model.plan.scenarios import SavedScenario, Scenario
from npi.model.plan.tasks import Task
from npi.readiness.assessment import Assessment
from npi.readiness.buffer.fever import Baseline, Fever, fever, watched_phase
from npi.readiness.goals import Goal, goal, open_phases
from npi.readiness.what_if.apply import apply_scenario
from npi.readiness.what_if.lateness import finish_float_days
from npi.schedule.progress import Progress


@dataclass(frozen=True)
class Move:
    before: Goal
    after: Goal
    days: float
    """Working days later."""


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
    """Why the plan as it is cannot be levelled. Its dates are then unlevelled, and "no earlier than"."""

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


def impact(
    assessment: Assessment,
    scenario: Scenario,
    baseline: Baseline | None = None,
    *,
    levelled: bool = False,
    progress: Progress | None = None,
) -> Impact:
    """A scenario that changes the servers is always compared on levelled dates."""
    supposed, levelled = apply_scenario(assessment, scenario), levelled or bool(scenario.servers)
    phase = watched_phase(assessment, baseline)
    before, after, unfit = assessment, supposed, ""
    if levelled:
        after = _levelled(supposed, phase, progress)
        before, unfit = _levelled_if_it_fits(assessment, phase, progress)
    main = _move(before, after, phase)
    return Impact(
        scenario,
        levelled,
        main,
        moves_between(before, after),
        () if levelled else _delays(before, scenario, main.before),
        (fever(before, baseline), fever(after, baseline)) if baseline else None,
        (before.ttp_days, after.ttp_days),
        unfit,
    )


def moves_between(before: Assessment, after: Assessment) -> tuple[Move, ...]:
    """Of each open gate that work leads to, before or after; then of the plan's finish."""
    phases = max(open_phases(before), open_phases(after), key=len)
    return tuple(_move(before, after, each) for each in (*phases, None))


def _levelled(assessment: Assessment, phase_id: str | None, progress: Progress | None) -> Assessment:
    from npi.readiness.servers import level_program  # slow to import, and seldom needed

    return level_program(assessment, to=goal(assessment, phase_id), progress=progress).assessment


def _levelled_if_it_fits(
    assessment: Assessment, phase_id: str | None, progress: Progress | None
) -> tuple[Assessment, str]:
    """A plan that never fits its servers is no error here: the scenario may add the servers."""
    from npi.schedule.levelling.diagnostics import NeverFits

    try:
        return _levelled(assessment, phase_id, progress), ""
    except NeverFits as error:
        why, evaluation, graph = error.diagnostics[0].message, assessment.evaluation, assessment.graph
    # An unknown wait at the next gate leaves every later date open-ended too.
    waiting = gate_node((evaluation.next_gate or evaluation.gates[-1]).phase.id)
    return replace(assessment, graph=replace(graph, unestimated={**graph.unestimated, waiting: why})), why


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
