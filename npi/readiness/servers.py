"""Gate dates and time to production when tasks wait for servers, and the servers that a date needs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice

from npi.model.dates import date_of
from npi.model.diagnostics import Diagnostic, InputError, NotFound
from npi.readiness.assessment import Assessment, assessment_of
from npi.readiness.goals import Goal, goal, main_phase, open_phases
from npi.schedule.cpm.schedule import schedule_plan
from npi.schedule.levelling.demand import Demand, SupplyCheck, check_supply, server_demand
from npi.schedule.levelling.dropping import Drops, work_to_drop
from npi.schedule.levelling.level import BestSoFar, Levelled, as_placed, level
from npi.schedule.levelling.sizing import CurvePoint, Needed, server_curve, servers_needed
from npi.schedule.levelling.usage import uses_ahead, with_total
from npi.schedule.progress import Progress

MAX_SECONDS = 86_400
_MAX_FAULTS = 20


@dataclass(frozen=True)
class LevelledProgram:
    unlevelled: Assessment
    assessment: Assessment
    """The same, on the levelled schedule: its forecasts and time to production respect the servers."""
    levelled: Levelled
    goal: Goal
    """The levelled date of the goal that had priority."""


@dataclass(frozen=True)
class ForDate:
    by: date
    needed: Needed
    drops: Drops
    supply_unstated: bool
    """Then `drops` takes servers as no limit."""
    since: Mapping[str, date]
    """By pool: the day from which the `needed` servers must be there."""
    actual: Goal | None
    """With the supply as it is stated, if it is."""


@dataclass(frozen=True)
class ServerOutlook:
    assessment: Assessment
    goal: Goal
    """Unlevelled, as are `check` and `demand`."""
    check: SupplyCheck
    demand: Demand
    levelled: LevelledProgram | None
    faults: tuple[Diagnostic, ...]
    """With no `levelled`: the tasks that cannot fit."""
    curves: Mapping[str, tuple[CurvePoint, ...]]
    for_date: ForDate | None


def level_program(
    assessment: Assessment,
    *,
    to: Goal | None = None,
    time_limit: float = 0,
    progress: Progress | None = None,
    report: Callable[[BestSoFar], None] | None = None,
) -> LevelledProgram:
    """Work that leads `to` that date gets servers first; by default, to the production gate."""
    if not 0 <= time_limit <= MAX_SECONDS:
        message = f"A time limit of {time_limit:g} seconds is out of range"
        raise InputError(Diagnostic("time-limit", message, f"Use 0 to {MAX_SECONDS:,}."))
    to = to or goal(assessment, main_phase(assessment))
    levelled = level(
        assessment.schedule, goal=to.node, time_limit=time_limit, progress=progress, report=report
    )
    after = replace(assessment, schedule=levelled.schedule)
    return LevelledProgram(assessment, after, levelled, goal(after, to.phase))


def as_forecast(assessment: Assessment, phase_id: str | None) -> LevelledProgram:
    """The dates of `with_servers`, in the form that `level_program` gives."""
    after = assessment.with_servers
    return LevelledProgram(
        assessment, after, as_placed(assessment.schedule, after.schedule), goal(after, phase_id)
    )


def unfit_faults(assessment: Assessment) -> tuple[Diagnostic, ...]:
    remedy = "Raise the supply, or lower the task's servers."
    reasons = islice(assessment.with_servers.graph.unfit.values(), _MAX_FAULTS)
    return tuple(Diagnostic("never-fits", reason, remedy) for reason in reasons)


def server_outlook(
    assessment: Assessment, phase_id: str | None, by: date | None = None, progress: Progress | None = None
) -> ServerOutlook:
    """Every answer about servers. It levels many times over, so it takes a while on a large plan."""
    schedule, target = assessment.schedule, goal(assessment, phase_id)
    assessment = assessment.committed_to(phase_id)
    faults = unfit_faults(assessment)
    levelled = None if faults else as_forecast(assessment, phase_id)
    check, pools = check_supply(schedule), uses_ahead(schedule)
    parts = len(pools) + (2 if by else 0)
    curves = {
        pool: server_curve(schedule, pool, target.node, _part(progress, number, parts))
        for number, pool in enumerate(pools)
    }
    for_date = None
    if by:
        by = assessment.program.local(by)
        needed = servers_needed(schedule, by, target.node, _part(progress, parts - 2, parts))
        drops = work_to_drop(schedule, by, target.node, _part(progress, parts - 1, parts))
        supply, start = assessment.program.servers, date_of(schedule.start)
        today = date_of(assessment.status_date or start)
        since = {pool: max(today, with_total(supply, pool, 0, start)[-1].since) for pool in pools}
        actual = goal(assessment.with_servers, phase_id) if supply else None
        for_date = ForDate(by, needed, drops, check.state == "unstated", since, actual)
    return ServerOutlook(
        assessment, target, check, server_demand(schedule), levelled, faults, curves, for_date
    )


def with_totals(assessment: Assessment, totals: Mapping[str, int]) -> Assessment:
    """As if each of those pools had that many servers from its first delivery on, or else from the start."""
    schedule, supply = assessment.schedule, assessment.program.servers
    known = {*uses_ahead(schedule), *(each.pool for each in supply)}
    for pool, count in totals.items():
        if pool not in known:
            raise NotFound("pool", pool, sorted(known))
        supply = with_total(supply, pool, count, date_of(schedule.start))
    plan = assessment.graph.plan.model_copy(update={"servers": supply})
    program, day = assessment.program.model_copy(update={"servers": supply}), assessment.status_date
    schedule = schedule_plan(plan, day, pins_hold=schedule.network.pins_hold)
    return assessment_of(program, assessment.evaluation, day, replace(assessment.graph, plan=plan), schedule)


def as_scheduled(assessment: Assessment) -> Assessment:
    """A plan with no gates to forecast starts from the dates of `npi schedule`, in which pins hold."""
    has_pins = any(task.manual or task.constraint for task in assessment.program.tasks)
    if open_phases(assessment) or not has_pins:
        return assessment
    graph, day = assessment.graph, assessment.status_date
    return assessment_of(
        assessment.program, assessment.evaluation, day, graph, schedule_plan(graph.plan, day)
    )


def _part(progress: Progress | None, number: int, parts: int) -> Progress | None:
    """The progress of one of several equal parts, reported as that of the whole."""
    if progress is None:
        return None
    return lambda done, total: progress(number * total + min(done, total), parts * total)
