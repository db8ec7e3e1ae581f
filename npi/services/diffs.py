"""Comparing a program with an earlier review or date."""

from datetime import datetime, time, timedelta

from npi.gating.reviews import find_review, reviews_of
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.reviews import ReviewOrDate
from npi.readiness.diffs import Diff, Snapshot
from npi.reports.diff_words import snapshot_words
from npi.services.context import Context
from npi.services.records import Marks, viewing
from npi.services.status import Status, status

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
    """Or since the first load, if that is later."""
    return _week_until(context, _named(context, program_id, until), phase_id)


def past_week_of(context: Context, now: Status, phase_id: str | None = None) -> Diff:
    return _week_until(context, _snapshot(now), phase_id)


def week_before(moment: datetime) -> datetime:
    """A whole hour, so that a feed of new results does not have the past judged again each time."""
    return (moment - _WEEK).replace(minute=0, second=0, microsecond=0)


def compare_status(context: Context, now: Status, phase_id: str, since: ReviewOrDate | None) -> Diff:
    return _diff(context, _snapshot(now), phase_id, since)


def _week_until(context: Context, after: Snapshot, phase_id: str | None) -> Diff:
    if (start := week_before(after.moment)) < after.entries[0].time:
        return _between(_first_load(context, after), after, phase_id)
    return _diff(context, after, phase_id, start)


def _diff(context: Context, after: Snapshot, phase_id: str | None, since: ReviewOrDate | None) -> Diff:
    phase_id = _phase_id(after, phase_id)
    since = _last_review(after, phase_id) if since is None else since
    if since == after.moment.date():  # a date alone means that day's end, which has not come
        since = datetime.combine(after.moment.date(), time.min)
    program_id = after.assessment.program.id
    before = _first_load(context, after) if since is None else _named(context, program_id, since)
    return _between(before, after, phase_id)


def _between(before: Snapshot, after: Snapshot, phase_id: str | None) -> Diff:
    if before.moment > after.moment or len(before.entries) > len(after.entries):
        message = f"The start, {snapshot_words(before)}, is after the end, {snapshot_words(after)}"
        remedy = "Compare with an earlier review or date."
        raise InputError(Diagnostic("since", message, remedy))
    return Diff(before, after, after.assessment.program.phase(_phase_id(after, phase_id)))


def _phase_id(after: Snapshot, phase_id: str | None) -> str:
    standing = after.assessment.standing
    if phase_id is None:
        return (standing.next_gate or standing.gates[-1]).phase.id
    return after.assessment.program.phase(phase_id).id


def _last_review(after: Snapshot, phase_id: str) -> int | None:
    reviews = [review.terms for review in reviews_of(after.entries)]
    same_gate = [review for review in reviews if review.phase == phase_id]
    return (same_gate or reviews)[-1].number if reviews else None


def _first_load(context: Context, after: Snapshot) -> Snapshot:
    loaded = Marks(min(after.entries[0].time, after.moment), entries=1, evidence=0)
    return _snapshot(status(context, after.assessment.program.id, loaded))


def _named(context: Context, program_id: str, when: ReviewOrDate | None) -> Snapshot:
    if not isinstance(when, int):
        return _snapshot(status(context, program_id, when))
    with viewing(context, program_id) as records:
        review = find_review(records.entries, when).terms
    return _snapshot(status(context, program_id, review.marks), review.number)


def _snapshot(known: Status, review: int | None = None) -> Snapshot:
    moment = known.marks.moment.astimezone(known.assessment.program.zone)
    return Snapshot(known.assessment, known.entries, moment, review)
