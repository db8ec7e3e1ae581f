"""How the forecasts and the buffer have moved, found by assessing past moments again."""

from datetime import date, timedelta
from itertools import chain

from npi.model.diagnostics import Diagnostic, InputError
from npi.readiness.buffer.fever import Baseline, TrendPoint, baselines, current_baseline, fever
from npi.readiness.goals import goal
from npi.schedule.progress import Progress
from npi.services.plans.baselines import baseline_snapshot
from npi.services.state.cache import Cache, program_cache
from npi.services.state.context import Context
from npi.services.state.snapshots import ProgramSnapshot, snapshot_of
from npi.services.state.transaction import read_program

DEFAULT_POINTS, MIN_POINTS, MAX_POINTS = 24, 4, 200
_TASKS_ASSESSED = 150_000
"""By default a large plan gets fewer points, so that its trend costs about this many tasks' assessment."""


def trend(
    context: Context, now: ProgramSnapshot, points: int | None = None, progress: Progress | None = None
) -> list[TrendPoint]:
    """At most `points`, the oldest first: `now`, the newest baselines, and evenly spaced days' ends."""
    program = now.assessment.program
    if points is None:
        points = max(MIN_POINTS, min(DEFAULT_POINTS, _TASKS_ASSESSED // max(1, len(program.tasks))))
    if not 2 <= points <= MAX_POINTS:
        raise InputError(Diagnostic("points", f"{points} points were asked for", f"Use 2 to {MAX_POINTS}."))
    marked = baselines(now.entries)[-(points // 2) :]
    first, today = (
        moment.astimezone(program.zone).date() for moment in (now.entries[0].time, now.watermark.moment)
    )
    taken = {each.entry.time.astimezone(program.zone).date() for each in marked}
    days = [day for day in _spread(first, today, points - 1 - len(marked)) if day not in taken]
    past = chain(
        (_baseline_point(context, program.id, each) for each in marked),
        (_point_on(context, program.id, each) for each in days),
    )
    found = []
    for point in past:
        found.append(point)
        if progress:
            progress(len(found), len(marked) + len(days))
    latest = _point(now)
    return [*sorted((point for point in found if point != latest), key=lambda point: point.moment), latest]


def _spread(first: date, today: date, count: int) -> list[date]:
    """From the first day up to, but not including, today."""
    span = (today - first).days
    return [first + timedelta(days=n) for n in sorted({span * n // count for n in range(count)}) if n < span]


def _point_on(context: Context, program_id: str, day: date) -> TrendPoint:
    """Today's edits and results leave the past alone, so it is assessed once."""
    with read_program(context, program_id, day) as tx:
        return _points(context, program_id).get_or_compute(tx.fingerprint, lambda: _point(snapshot_of(tx)))


def _baseline_point(context: Context, program_id: str, baseline: Baseline) -> TrendPoint:
    with read_program(context, program_id):  # which checks the caller's role
        points = _points(context, program_id)
    return points.get_or_compute(
        baseline.entry.hash, lambda: _point(baseline_snapshot(context, program_id, baseline))
    )


def _points(context: Context, program_id: str) -> Cache:
    """Apart from the cache of history, where the assessments behind them would push them out."""
    return program_cache(context.store, program_id).get_or_compute("trend points", lambda: Cache(MAX_POINTS))


def _point(then: ProgramSnapshot) -> TrendPoint:
    assessment = then.assessment.with_servers
    phases = [gate.phase.id for gate in assessment.evaluation.gates if not gate.declared]
    baseline = current_baseline(assessment, then.entries)
    return TrendPoint(
        then.watermark.moment.astimezone(assessment.program.zone),
        then.revision,
        {phase: goal(assessment, phase) for phase in (*phases, None)},
        fever(assessment, baseline) if baseline else None,
    )
