"""Comparing a program with an earlier review or date. Each end is what npi knew at that time."""

from datetime import date, datetime, time, timedelta
from itertools import islice
from typing import NamedTuple

from npi.gating.gates.reviews import find_review, reviews_of
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.ledger.events import Revised, events_of
from npi.model.ledger.reviews import ReviewOrDate
from npi.model.ledger.watermark import Watermark
from npi.readiness.buffer.fever import baselines
from npi.readiness.diffs import Diff, DiffSide, forecast_phases
from npi.reports.text.diffs import side_words
from npi.schedule.progress import Progress
from npi.services.journal.accounts import account_between
from npi.services.journal.timeline import Timeline
from npi.services.plans.baselines import baseline_snapshot
from npi.services.state.context import Context
from npi.services.state.snapshots import ProgramSnapshot, load_snapshot
from npi.services.state.transaction import read_program
from npi.store.results.batches import last_batch_by

_WEEK = timedelta(days=7)


class _End(NamedTuple):
    snapshot: ProgramSnapshot
    review: int | None = None

    @property
    def program_id(self) -> str:
        return self.snapshot.assessment.program.id

    @property
    def side(self) -> DiffSide:
        known = self.snapshot
        moment = known.watermark.moment.astimezone(known.assessment.program.zone)
        return DiffSide(known.assessment, known.entries, moment, self.review)


def compare(
    context: Context,
    program_id: str,
    phase_id: str | None = None,
    since: ReviewOrDate | None = None,
    until: ReviewOrDate | None = None,
    progress: Progress | None = None,
) -> Diff:
    """By default: the next gate, from its last review (or else the baseline, or the first plan) until now."""
    return _diff(context, _named(context, program_id, until), phase_id, since, progress)


def past_week(
    context: Context,
    program_id: str,
    phase_id: str | None = None,
    until: ReviewOrDate | None = None,
    progress: Progress | None = None,
) -> Diff:
    """The last seven days, or since the first plan if that is later."""
    return _week_until(context, _named(context, program_id, until), phase_id, progress)


def past_week_of(context: Context, now: ProgramSnapshot, phase_id: str | None = None) -> Diff:
    return _week_until(context, _End(now), phase_id, None)


def week_before(moment: datetime) -> datetime:
    """A whole hour, so that a feed of new results does not have the past judged again each time."""
    return (moment - _WEEK).replace(minute=0, second=0, microsecond=0)


def compare_snapshot(
    context: Context, now: ProgramSnapshot, phase_id: str, since: ReviewOrDate | None
) -> Diff:
    return _diff(context, _End(now), phase_id, since, None)


def _week_until(context: Context, after: _End, phase_id: str | None, progress: Progress | None) -> Diff:
    start, first = week_before(after.side.moment), _first_plan(context, after)
    before = _named(context, after.program_id, first if start < first.moment else start)
    return _between(context, before, after, _phase_id(after, phase_id), progress)


def _diff(
    context: Context, after: _End, phase_id: str | None, since: ReviewOrDate | None, progress: Progress | None
) -> Diff:
    phase_id, today = _phase_id(after, phase_id), after.snapshot.today
    if since == today:  # a date alone means that day's end, which has not come
        since = datetime.combine(today, time.min)
    before = (
        _default_start(context, after, phase_id)
        if since is None
        else _named(context, after.program_id, since)
    )
    return _between(context, before, after, phase_id, progress)


def _between(context: Context, start: _End, end: _End, phase_id: str, progress: Progress | None) -> Diff:
    before, after = start.side, end.side
    if before.moment > after.moment or len(before.entries) > len(after.entries):
        message = f"The start, {side_words(before)}, is after the end, {side_words(after)}"
        remedy = "Compare with an earlier review or date."
        raise InputError(Diagnostic("since", message, remedy))
    dated = all(phase_id in forecast_phases(each.assessment) for each in (before, after))
    account = account_between(context, start.snapshot, end.snapshot, phase_id, progress) if dated else None
    return Diff(before, after, after.assessment.program.phase(phase_id), account)


def _phase_id(after: _End, phase_id: str | None) -> str:
    assessment = after.snapshot.assessment
    if phase_id is None:
        return assessment.evaluation.next_or_last_gate.phase.id
    return assessment.program.phase(phase_id).id


def _default_start(context: Context, after: _End, phase_id: str) -> _End:
    entries = after.snapshot.entries
    if reviews := [review.terms for review in reviews_of(entries) if review.terms.phase == phase_id]:
        return _named(context, after.program_id, reviews[-1].number)
    if committed := baselines(entries):
        return _End(baseline_snapshot(context, after.program_id, committed[-1]))
    return _named(context, after.program_id, _first_plan(context, after))


def _first_plan(context: Context, after: _End) -> Watermark:
    """The first revision that has tasks, since a program from a template has none until its import."""
    entries = after.snapshot.entries
    with read_program(context, after.program_id) as tx:
        planned = ((each, event) for each, event in events_of(entries, Revised) if tx.program_of(event).tasks)
        first, _ = next(planned, (entries[0], None))
        # A workbook's deliveries are a revision of their own, stored together with its plan.
        for entry, revised in islice(planned, 1):
            first = entry if revised.deliveries and entry.time == first.time else first
        return Timeline(tx).at_entry(first)


def _named(context: Context, program_id: str, when: ReviewOrDate | Watermark | None) -> _End:
    if isinstance(when, int):
        with read_program(context, program_id) as tx:
            review = find_review(tx.entries, when).terms
        return _End(load_snapshot(context, program_id, review.watermark), review.number)
    return _End(
        load_snapshot(
            context, program_id, _known_on(context, program_id, when) if isinstance(when, date) else when
        )
    )


def _known_on(context: Context, program_id: str, when: date) -> Watermark:
    """Without the results that arrived later, and no earlier than the first load."""
    with read_program(context, program_id, when) as tx:
        if tx.moment < tx.entries[0].time:
            return Watermark(tx.entries[0].time, entries=1, evidence=0)
        arrived = last_batch_by(tx.session, program_id, tx.watermark.evidence, tx.moment)
        return Watermark(tx.moment, len(tx.entries), arrived)
