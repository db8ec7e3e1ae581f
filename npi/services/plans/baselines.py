"""Committing to a date, and accounting for the buffer since."""

from datetime import date
from fractions import Fraction

from npi.model.dates import date_of
from npi.model.diagnostics import Diagnostic, InputError, Refused
from npi.model.formatting import format_date
from npi.model.journal import Subject
from npi.model.ledger.watermark import Watermark
from npi.model.plan.duration import Duration
from npi.model.program.buffer import Baselined, SizingMethod
from npi.readiness.assessment import Assessment
from npi.readiness.buffer.fever import Baseline, Fever, baselines, current_baseline, fever, phase_in_question
from npi.readiness.buffer.sizing import chain_days, commitment_after, suggested_size
from npi.readiness.goals import Goal, goal
from npi.readiness.journal.account import Account
from npi.readiness.journal.moves import minutes_between
from npi.schedule.progress import Progress
from npi.services.auth.permissions import require_tpm
from npi.services.journal.accounts import account_between
from npi.services.state.context import Context
from npi.services.state.idempotency import record_once
from npi.services.state.snapshots import ProgramSnapshot, load_snapshot, snapshot_of
from npi.services.state.transaction import write_program
from npi.services.text_validation import optional_text


def set_baseline(
    context: Context,
    program_id: str,
    size: Duration | date | SizingMethod | None = None,
    reason: str = "",
    *,
    phase_id: str | None = None,
    progress: Progress | None = None,
) -> Fever:
    """`size` is the buffer's length, the commitment itself, or a method; by default the program's method.

    The date is that gate's; by default the one committed to so far, or else the production gate's.
    """
    with write_program(context, program_id) as tx:
        require_tpm(context.caller, tx.program, "set a baseline")
        if baselines(tx.entries) and not reason.strip():
            message = "A new baseline replaces the commitment, and no reason is given"
            raise InputError(Diagnostic("no-reason", message, "Say why."))
        assessment = snapshot_of(tx).assessment
        earlier = current_baseline(assessment, tx.entries)
        phase = phase_in_question(assessment, earlier, phase_id)
        assessment = assessment.committed_to(phase).with_servers
        target = goal(assessment, phase)
        if target.phase and assessment.gate(target.phase).state == "exited":
            raise Refused(f"The {target.title} has already exited.")
        if target.unfit_reasons:
            raise Refused(
                f"There is no date to commit to: {target.unfit_reasons[0]}. "
                "Raise the supply, or lower the task's servers."
            )
        size = size or assessment.program.buffer.method
        terms = Baselined(
            phase=target.phase,
            forecast=target.date,
            no_earlier_than=bool(target.unestimated_reasons),
            commitment=_commitment(assessment, target, size, progress),
            method=size if isinstance(size, str) else "stated",
            chain_days=chain_days(assessment, target),
            evidence=tx.watermark.evidence,
            reason=optional_text(reason),
        )
        record_once(tx, terms, (last.entry for last in baselines(tx.entries)[-1:]))
        return fever(assessment, baselines(tx.entries)[-1])


def baseline_snapshot(context: Context, program_id: str, baseline: Baseline) -> ProgramSnapshot:
    """The program as it was assessed when that baseline was set. Late uploads do not change it."""
    return load_snapshot(
        context, program_id, Watermark(baseline.entry.time, baseline.entry.number, baseline.terms.evidence)
    )


def buffer_account(
    context: Context, now: ProgramSnapshot, baseline: Baseline, progress: Progress | None = None
) -> Account:
    """What used or returned buffer. It adds up to the fever's `used_days`."""
    program, recorded = now.assessment.program, baseline.terms.forecast
    then = baseline_snapshot(context, program.id, baseline)
    found = account_between(context, then, now, baseline.terms.phase, progress)
    opening, used = (
        Fraction(
            minutes_between(each.assessment, recorded, end.date), each.assessment.program.minutes_per_day
        )
        for each, end in ((then, found.before), (now, found.after))
    )
    found = found.with_share(Subject(program.id, f"Baseline {baseline.number}", "", "recalculated"), opening)
    # The fever counts on today's calendar, and each charge on that of its own day.
    rest = used - sum(share.exact_days for share in found.shares)
    return found.with_share(Subject(program.id, "Days already counted", "", "calendar"), rest)


def _commitment(
    assessment: Assessment, target: Goal, size: Duration | date | SizingMethod, progress: Progress | None
) -> date:
    if isinstance(size, str):
        return suggested_size(assessment, target, size, progress).commitment
    if isinstance(size, Duration) and size.unit == "%":
        raise InputError(Diagnostic("buffer", f'"{size}" is not a length of time', "Write it like 15d."))
    if isinstance(size, Duration):
        commitment = commitment_after(assessment, target, size)
    else:
        commitment = date_of(assessment.program.local(size))
    if assessment.schedule.days_between(target.date, commitment) <= 0:
        raise Refused(
            f"Committing to {format_date(commitment)} leaves no buffer: the unpadded "
            f"forecast is {format_date(target.date)}. "
            "Commit to a later day, or shorten the long poles first."
        )
    return commitment
