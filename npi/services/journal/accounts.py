"""What moved a date over a period, from the journal."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from npi.model.journal import Step
from npi.readiness.goals import goal
from npi.readiness.journal.account import Account, account_of
from npi.readiness.journal.events import step_between
from npi.readiness.journal.moves import dates_of
from npi.schedule.progress import Progress
from npi.services.journal.steps import journal_steps, steps_by
from npi.services.state.context import Context
from npi.services.state.snapshots import ProgramSnapshot, load_snapshot


def account_between(
    context: Context,
    before: ProgramSnapshot,
    after: ProgramSnapshot,
    phase_id: str | None,
    progress: Progress | None = None,
) -> Account:
    """For a gate that has a forecast at both ends, or with None for the plan's finish."""
    steps = journal_steps(context, after.assessment.program.id, after.watermark, progress)
    start = steps_by(steps, before.watermark)
    was, now = (goal(each.assessment.with_servers, phase_id) for each in (before, after))
    period = [*steps[start:], *_unfinished_step(context, steps[-1], after)]
    return account_of(was, now, period, counted=_unfinished_step(context, steps[start - 1], before))


def account_since_date(
    context: Context, now: ProgramSnapshot, phase_id: str, date: datetime
) -> Account | None:
    """Since the gate's forecast was last that date, if it ever was."""
    steps = journal_steps(context, now.assessment.program.id, now.watermark)
    start = next((n for n in reversed(range(len(steps))) if steps[n].dates.get(phase_id) == date), None)
    if start is None:
        return None
    after = goal(now.assessment.with_servers, phase_id)
    period = [*steps[start + 1 :], *_unfinished_step(context, steps[-1], now)]
    return account_of(replace(after, date=date), after, period)


def _unfinished_step(context: Context, last: Step, snapshot: ProgramSnapshot) -> Sequence[Step]:
    """What has moved a date since the last step, such as a pass that aged out an hour ago.

    A period that ends here adds it, and one that starts here takes it off, so periods always add up.
    """
    if last.dates == dates_of(snapshot.assessment):
        return ()
    then = load_snapshot(context, snapshot.assessment.program.id, last.watermark)
    return [step_between(then.assessment, snapshot.assessment, snapshot.watermark, None)]
