"""Comparing a program with an earlier review or date."""

from datetime import datetime, time, timedelta

from npi.gating.gates.reviews import find_review, reviews_of
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.ledger.reviews import ReviewOrDate
from npi.model.ledger.watermark import Watermark
from npi.readiness.diffs import Diff, DiffSide
from npi.reports.text.diffs import side_words
from npi.services.state.context import Context
from npi.services.state.snapshots import ProgramSnapshot, load_snapshot
from npi.services.state.transaction import read_program

_WEEK = timedelta(days=7)


def compare(
    context: Context,
    program_id: str,
    phase_id: str | None = None,
    since: ReviewOrDate | None = None,
    until: ReviewOrDate | None = None,
) -> Diff:
    """By default: the next gate, from its last review (or else any, or else the first load) until now."""
    after = _named(context, program_id, until)
    return _diff(context, after, phase_id, since)


def past_week(
    context: Context, program_id: str, phase_id: str | None = None, until: ReviewOrDate | None = None
) -> Diff:
    """The last seven days, or since the first load if that is later."""
    return _week_until(context, _named(context, program_id, until), phase_id)


def past_week_of(context: Context, now: ProgramSnapshot, phase_id: str | None = None) -> Diff:
    return _week_until(context, _side(now), phase_id)


def week_before(moment: datetime) -> datetime:
    """A whole hour, so that a feed of new results does not have the past judged again each time."""
    return (moment - _WEEK).replace(minute=0, second=0, microsecond=0)


def compare_snapshot(
    context: Context, now: ProgramSnapshot, phase_id: str, since: ReviewOrDate | None
) -> Diff:
    return _diff(context, _side(now), phase_id, since)


def _week_until(context: Context, after: DiffSide, phase_id: str | None) -> Diff:
    if (start := week_before(after.moment)) < after.entries[0].time:
        return _between(_first_load(context, after), after, phase_id)
    return _diff(context, after, phase_id, start)


def _diff(context: Context, after: DiffSide, phase_id: str | None, since: ReviewOrDate | None) -> Diff:
    phase_id = _phase_id(after, phase_id)
    since = _last_review(after, phase_id) if since is None else since
    if since == after.moment.date():  # a date alone means that day's end, which has not come
        since = datetime.combine(after.moment.date(), time.min)
    program_id = after.assessment.program.id
    before = _first_load(context, after) if since is None else _named(context, program_id, since)
    return _between(before, after, phase_id)


def _between(before: DiffSide, after: DiffSide, phase_id: str | None) -> Diff:
    if before.moment > after.moment or len(before.entries) > len(after.entries):
        message = f"The start, {side_words(before)}, is after the end, {side_words(after)}"
        remedy = "Compare with an earlier review or date."
        raise InputError(Diagnostic("since", message, remedy))
    return Diff(before, after, after.assessment.program.phase(_phase_id(after, phase_id)))


def _phase_id(after: DiffSide, phase_id: str | None) -> str:
    evaluation = after.assessment.evaluation
    if phase_id is None:
        return (evaluation.next_gate or evaluation.gates[-1]).phase.id
    return after.assessment.program.phase(phase_id).id


def _last_review(after: DiffSide, phase_id: str) -> int | None:
    reviews = [review.terms for review in reviews_of(after.entries)]
    same_gate = [review for review in reviews if review.phase == phase_id]
    return (same_gate or reviews)[-1].number if reviews else None


def _first_load(context: Context, after: DiffSide) -> DiffSide:
    loaded = Watermark(min(after.entries[0].time, after.moment), entries=1, evidence=0)
    return _side(load_snapshot(context, after.assessment.program.id, loaded))


def _named(context: Context, program_id: str, when: ReviewOrDate | None) -> DiffSide:
    if not isinstance(when, int):
        return _side(load_snapshot(context, program_id, when))
    with read_program(context, program_id) as tx:
        review = find_review(tx.entries, when).terms
    return _side(load_snapshot(context, program_id, review.watermark), review.number)


def _side(known: ProgramSnapshot, review: int | None = None) -> DiffSide:
    moment = known.watermark.moment.astimezone(known.assessment.program.zone)
    return DiffSide(known.assessment, known.entries, moment, review)
