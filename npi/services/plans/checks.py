"""The checks of a stored program's plan."""

from datetime import date

from npi.model.plan.worktime import wall_time
from npi.readiness.buffer.fever import current_baseline
from npi.schedule.checks import Check, check_plan
from npi.schedule.cpm.schedule import schedule_plan
from npi.services.plans.baselines import baseline_snapshot
from npi.services.state.context import Context
from npi.services.state.snapshots import ProgramSnapshot


def checks_of(context: Context, status: ProgramSnapshot) -> tuple[Check, ...]:
    """A forecast lets links push pinned dates, but the checks judge the plan as typed."""
    assessment = status.assessment
    schedule = schedule_plan(assessment.graph.plan, assessment.status_date)
    return check_plan(schedule, _baseline_finishes(context, status))


def _baseline_finishes(context: Context, status: ProgramSnapshot) -> dict[str, date]:
    """Each task's forecast finish when the current baseline was set."""
    if not (baseline := current_baseline(status.assessment, status.entries)):
        return {}
    then = baseline_snapshot(context, status.assessment.program.id, baseline).assessment.schedule
    return {
        task.id: wall_time(finish) for task, finish in zip(then.tasks, then.dates.early_finish, strict=True)
    }
