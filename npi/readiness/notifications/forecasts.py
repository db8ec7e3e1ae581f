"""News of slipping gates.

Work that stands still moves a forecast by a day each day. That slide is told once in a while; a jump is told
at once.
"""

from datetime import datetime, timedelta

from npi.model.formatting import format_date, pluralize
from npi.model.notifications import Forecasts, Message, Notice, SlipWatch
from npi.readiness.assessment import Assessment

MIN_SLIP_DAYS = 1
MIN_JUMP_DAYS = 2
"""In working days, beyond what the time since the last look explains."""
QUIET = timedelta(days=14)


def first_watch(assessment: Assessment, moment: datetime) -> SlipWatch:
    now = _forecasts(assessment, moment)
    return SlipWatch(seen=now, believed=now.dates)


def slip_notices(
    assessment: Assessment, moment: datetime, watch: SlipWatch
) -> tuple[list[Notice], SlipWatch]:
    """At most one, for all the gates that slipped."""
    now, between = _forecasts(assessment, moment), assessment.schedule.days_between
    believed = {phase: watch.believed.get(phase, date) for phase, date in now.dates.items()}
    slipped = [phase for phase, date in now.dates.items() if between(believed[phase], date) >= MIN_SLIP_DAYS]
    quiet = watch.told_on is not None and now.day - watch.told_on < QUIET
    jump = MIN_JUMP_DAYS + (now.day - watch.seen.day).days
    if slipped and (not quiet or any(between(watch.seen.dates[p], now.dates[p]) >= jump for p in slipped)):
        notice = _notice(assessment, {phase: believed[phase] for phase in slipped})
        believed |= {phase: now.dates[phase] for phase in slipped}
        return [notice], SlipWatch(seen=now, believed=believed, told_on=now.day)
    if not quiet:  # only then, so that a date that swings back and forth is told once
        believed = {phase: min(date, now.dates[phase]) for phase, date in believed.items()}
    return [], SlipWatch(seen=now, believed=believed, told_on=watch.told_on)


def _forecasts(assessment: Assessment, moment: datetime) -> Forecasts:
    phases = (gate.phase.id for gate in assessment.evaluation.gates if gate.state != "exited")
    dates = {phase: assessment.forecast(phase).date for phase in phases}
    return Forecasts(day=moment.astimezone(assessment.program.zone).date(), dates=dates)


def _notice(assessment: Assessment, earlier: dict[str, datetime]) -> Notice:
    program = assessment.program
    subject = f"The forecast for {', '.join(program.phase(phase).name for phase in earlier)} slipped"
    text = "\n".join(_sentence(assessment, phase, date) for phase, date in earlier.items())
    owners = (name for axis in program.axes for name in axis.owners)
    return Notice(Message(subject=subject, text=text, page="overview"), frozenset((*program.tpms, *owners)))


def _sentence(assessment: Assessment, phase_id: str, earlier: datetime) -> str:
    forecast = assessment.forecast(phase_id)
    slip = pluralize(round(assessment.schedule.days_between(earlier, forecast.date), 1), "working day")
    later = ("no earlier than " if forecast.unestimated_reasons else "") + format_date(forecast.date)
    return (
        f"{assessment.program.phase(phase_id).name} moved by {slip}, from {format_date(earlier)} to {later}."
    )
