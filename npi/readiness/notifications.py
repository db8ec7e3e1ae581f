"""What to tell people since the last look at a program: sign-offs, vetoes, waivers and slipping gates.

Stalled work moves a forecast by a day each day. That is reported once in a while, and a jump at once.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from npi.gating.gates.gates import Gate
from npi.gating.gates.inbox import Inbox
from npi.gating.ledger_text import describe
from npi.gating.signoff.delegations import delegates_at
from npi.gating.signoff.signoffs import SignOff
from npi.gating.verdicts.waivers import Waiver, last_day, live_waivers, uncovered
from npi.model.formatting import format_date, half_days, pluralize
from npi.model.ledger.events import Entry, Lifted, Vetoed
from npi.model.notifications import Cursor, Forecasts, Message, Notice, SlipWatch
from npi.model.program.criteria import Verdict
from npi.model.program.program import ProductGroup
from npi.readiness.assessment import Assessment
from npi.readiness.outlook import outlook

OLDEST_NEWS = timedelta(days=7)
"""After a long pause, earlier vetoes are history."""
WAIVER_WARNING = timedelta(days=3)

Lasting = tuple[list[str], Notice]
"""The keys of the states that a notice tells of. The first decides whether it is news."""

Causes = Callable[[str, datetime], Sequence[str]]
"""Lines that say what has moved a phase's gate since it had that date."""

MIN_SLIP_DAYS = 1
MIN_JUMP_DAYS = 2
"""In working days, beyond what the time since the last look explains."""
QUIET = timedelta(days=14)


def first_cursor(
    assessment: Assessment, entries: Sequence[Entry], moment: datetime, since: datetime
) -> Cursor:
    """What happened up to `since` is history."""
    past = sum(entry.time <= since for entry in entries)
    return Cursor(started=since, entries=past, told={}, slips=first_watch(assessment, moment))


def new_notices(
    assessment: Assessment,
    entries: Sequence[Entry],
    moment: datetime,
    cursor: Cursor,
    causes: Causes = lambda *_: (),
) -> tuple[list[Notice], Cursor]:
    notices = list(veto_notices(assessment, entries[cursor.entries :], moment))
    told = dict(cursor.told)
    for keys, notice in pending_notices(assessment, moment):
        first_time, untold = keys[0] not in told, notice.people - told.get(keys[0], frozenset())
        if first_time or untold:
            notices.append(Notice(notice.message, untold, for_webhooks=first_time))
            told |= {key: told.get(key, frozenset()) | untold for key in keys}
    slipped, slips = slip_notices(assessment, moment, cursor.slips, causes)
    notices = [_with_outlook(assessment, notice) for notice in notices + slipped]
    return notices, Cursor(started=cursor.started, entries=len(entries), told=told, slips=slips)


def _with_outlook(assessment: Assessment, notice: Notice) -> Notice:
    """Its text leads with the outlook of the gate that it is about, or else of the next gate."""
    message, gates = notice.message, assessment.evaluation.gates
    gate = next((each for each in gates if each.phase.id == message.phase), assessment.evaluation.next_gate)
    if not (gate and (found := outlook(assessment, gate.phase.id))):
        return notice
    text = f"Outlook for {gate.phase.name}: {found.words}.\n{message.text}"
    return replace(notice, message=message.model_copy(update={"text": text}))


def veto_notices(assessment: Assessment, entries: Sequence[Entry], moment: datetime) -> Iterator[Notice]:
    program = assessment.program
    names = {phase.id: phase.name for phase in program.phases}
    owners = [name for axis in program.axes for name in axis.owners]
    for entry in entries:
        if isinstance(event := entry.event, Vetoed | Lifted) and moment - entry.time <= OLDEST_NEWS:
            deed = "raised" if isinstance(event, Vetoed) else "lifted"
            subject = f"A veto of {names.get(event.phase, event.phase)} was {deed}"
            deciders = (_deciders(assessment, group, event.phase, moment) for group in program.product_groups)
            message = Message(
                subject=subject, text=describe(entry, program), page="sign-off", phase=event.phase
            )
            yield Notice(message, frozenset().union(program.tpms, owners, *deciders))


def pending_notices(assessment: Assessment, moment: datetime) -> Iterator[Lasting]:
    """They come from the evaluation, since time alone can cause them with no ledger entry."""
    for gate in (each for each in assessment.evaluation.gates if each.state != "exited"):
        for signoff in gate.signoffs:
            yield from _sign_off(assessment, gate, signoff, moment)
    for waiver in assessment.evaluation.waivers:
        if waiver.state == "live" and waiver.terms.expires - moment <= WAIVER_WARNING:
            yield from _lapsing(assessment, waiver)


def _sign_off(assessment: Assessment, gate: Gate, signoff: SignOff, moment: datetime) -> Iterator[Lasting]:
    program, phase, group = assessment.program, gate.phase, signoff.group
    deciders = _deciders(assessment, group, phase.id, moment)
    # Each decision begins a new round, in which a criterion that comes and goes asks only once.
    turn = f"{phase.id}:{group.id}:{signoff.decision.number if signoff.decision else 0}"
    desk = Inbox(
        program, assessment.evaluation, moment.astimezone(program.zone).date(), min(deciders, default="")
    )
    asked = [
        todo
        for todo in desk.todos()
        if (todo.kind, todo.phase, todo.group) == ("sign_off", phase.id, group.id)
    ]
    if signoff.state == "stale":
        subject = f"The {phase.name} approval by {group.title} went stale"
        then = "It can be given again now." if asked else "It can be given again once the criteria are met."
        text = f"{subject}: {signoff.reason.rstrip('.')}. {then}"
        message = Message(subject=subject, text=text, page="sign-off", phase=phase.id)
        # It also asks for the sign-off, so the plain request below need not be sent.
        keys = [f"stale:{turn}", f"needed:{turn}"] if asked else [f"stale:{turn}"]
        yield keys, Notice(message, deciders.union(program.tpms))
    for todo in asked:
        subject = f"{phase.name} needs sign-off by {group.title}"
        message = Message(subject=subject, text=todo.text, page="sign-off", phase=phase.id)
        yield [f"needed:{turn}"], Notice(message, deciders)


def _lapsing(assessment: Assessment, waiver: Waiver) -> Iterator[Lasting]:
    program, evaluation = assessment.program, assessment.evaluation
    criterion = program.criterion(waiver.terms.criterion)
    gate, verdict = evaluation.gate(criterion.phase), evaluation.verdicts[criterion.id]
    renewed = any(_renews(other, waiver, verdict) for other in live_waivers(evaluation.waivers, criterion.id))
    if gate.state == "exited" or verdict.state == "met" or renewed:
        return
    subject = f"The waiver of {criterion.title} ends on {last_day(program, waiver.terms)}"
    text = f"Without waiver {waiver.number}, {criterion.title} blocks {gate.phase.name}: {verdict.summary}"
    people = (*program.tpms, waiver.requester, waiver.approver, criterion.owner)
    message = Message(subject=subject, text=text, page="criteria", phase=criterion.phase)
    yield [f"lapsing:{waiver.number}"], Notice(message, frozenset(filter(None, people)))


def _renews(other: Waiver, waiver: Waiver, verdict: Verdict) -> bool:
    """It lasts longer, and leaves nothing open that this one covers."""
    covers = uncovered(verdict.faults, [other]) == uncovered(verdict.faults, [other, waiver])
    return covers and other.terms.expires > waiver.terms.expires


def _deciders(assessment: Assessment, group: ProductGroup, phase_id: str, moment: datetime) -> frozenset[str]:
    today = moment.astimezone(assessment.program.zone).date()
    return frozenset(
        (*group.signers, *delegates_at(assessment.evaluation.delegations, group.id, phase_id, today))
    )


def first_watch(assessment: Assessment, moment: datetime) -> SlipWatch:
    now = _forecasts(assessment, moment)
    return SlipWatch(seen=now, believed=now.dates)


def slip_notices(
    assessment: Assessment, moment: datetime, watch: SlipWatch, causes: Causes = lambda *_: ()
) -> tuple[list[Notice], SlipWatch]:
    """At most one, for all the gates that slipped."""
    now, between = _forecasts(assessment, moment), assessment.schedule.days_between
    believed = {phase: watch.believed.get(phase, date) for phase, date in now.dates.items()}
    slipped = [phase for phase, date in now.dates.items() if between(believed[phase], date) >= MIN_SLIP_DAYS]
    quiet = watch.told_on is not None and now.day - watch.told_on < QUIET
    jump = MIN_JUMP_DAYS + (now.day - watch.seen.day).days
    if slipped and (not quiet or any(between(watch.seen.dates[p], now.dates[p]) >= jump for p in slipped)):
        notice = _notice(assessment, {phase: believed[phase] for phase in slipped}, causes)
        believed |= {phase: now.dates[phase] for phase in slipped}
        return [notice], SlipWatch(seen=now, believed=believed, told_on=now.day)
    if not quiet:  # only then, so that a date that swings back and forth is told once
        believed = {phase: min(date, now.dates[phase]) for phase, date in believed.items()}
    return [], SlipWatch(seen=now, believed=believed, told_on=watch.told_on)


def _forecasts(assessment: Assessment, moment: datetime) -> Forecasts:
    phases = (gate.phase.id for gate in assessment.evaluation.gates if gate.state != "exited")
    dates = {phase: assessment.with_servers.forecast(phase).date for phase in phases}
    return Forecasts(day=moment.astimezone(assessment.program.zone).date(), dates=dates)


def _notice(assessment: Assessment, earlier: dict[str, datetime], causes: Causes) -> Notice:
    program = assessment.program
    subject = f"The forecast for {', '.join(program.phase(phase).name for phase in earlier)} slipped"
    text = "\n".join(
        "\n- ".join([_sentence(assessment, phase, date), *causes(phase, date)])
        for phase, date in earlier.items()
    )
    owners = (name for axis in program.axes for name in axis.owners)
    return Notice(Message(subject=subject, text=text, page="overview"), frozenset((*program.tpms, *owners)))


def _sentence(assessment: Assessment, phase_id: str, earlier: datetime) -> str:
    forecast = assessment.with_servers.forecast(phase_id)
    slip = pluralize(half_days(assessment.schedule.days_between(earlier, forecast.date)), "working day")
    later = ("no earlier than " if forecast.unestimated_reasons else "") + format_date(forecast.date)
    return (
        f"{assessment.program.phase(phase_id).name} moved by {slip}, from {format_date(earlier)} to {later}."
    )
