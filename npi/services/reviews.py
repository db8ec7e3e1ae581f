"""Review packs: drafting one, freezing one, and reading a frozen one back."""

from datetime import date

from npi.gating.reviews import Review, find_review, reviews_of
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.reviews import ReviewFrozen, ReviewOrDate
from npi.reports.pack.content import as_frozen, draft_of
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.document import Pack
from npi.services.access import require_tpm
from npi.services.context import Context
from npi.services.diffs import compare_status
from npi.services.plan_checks import checks_of
from npi.services.playbook import playbook_of
from npi.services.records import Damaged, Marks, changing, viewing
from npi.services.status import Status, status, status_of
from npi.services.trends import trend
from npi.store.programs import digest_of
from npi.store.reviews import add_review, review_document

MOST_TASKS_AUDITED = 5_000
"""The playbook levels the plan many times over."""


def draft_pack(
    context: Context,
    program_id: str,
    phase_id: str,
    as_of: date | Marks | None = None,
    since: ReviewOrDate | None = None,
) -> Pack:
    return _draft(context, status(context, program_id, as_of), phase_id, since)


def freeze_review(
    context: Context, program_id: str, phase_id: str, since: ReviewOrDate | None = None
) -> Review:
    """The pack is written from a snapshot before the program is locked, so that nobody waits for it."""
    with viewing(context, program_id) as records:
        require_tpm(context.caller, records.program, "freeze a review")
        now = status_of(records)
    draft = _draft(context, now, phase_id, since)
    with changing(context, program_id) as records:
        require_tpm(context.caller, records.program, "freeze a review")
        number = 1 + len(reviews_of(records.entries))
        document = as_frozen(draft, number, context.caller.actor.name).model_dump_json()
        add_review(records.session, program_id, number, document)
        review = ReviewFrozen(
            number=number,
            phase=now.assessment.program.phase(phase_id).id,
            verdict=draft.summary.verdict,
            digest=digest_of(document),
            moment=draft.moment,
            entries=now.marks.entries,
            evidence=now.marks.evidence,
        )
        return Review(records.record(review), review)


def list_reviews(context: Context, program_id: str) -> list[Review]:
    """The oldest first."""
    with viewing(context, program_id) as records:
        return reviews_of(records.entries)


def frozen_pack(context: Context, program_id: str, number: int, phase_id: str | None = None) -> Pack:
    """With a phase, the review must be of that one."""
    with viewing(context, program_id) as records:
        review = find_review(records.entries, number).terms
        document = review_document(records.session, program_id, number)
    if phase_id is not None and phase_id.casefold() != review.phase.casefold():
        message = f'Review {number} is of "{review.phase}", not of "{phase_id}"'
        raise InputError(Diagnostic("other-phase", message, f"`npi review list {program_id}` lists them."))
    if document is None or digest_of(document) != review.digest:
        raise Damaged(program_id, f"The pack of review {number} is missing or was altered")
    return Pack.model_validate_json(document)


def _draft(context: Context, now: Status, phase_id: str, since: ReviewOrDate | None) -> Pack:
    diff = compare_status(context, now, phase_id, since)
    affordable = len(now.assessment.program.tasks) <= MOST_TASKS_AUDITED
    audits = playbook_of(context, now).audits if affordable else None
    return draft_of(Facts(diff, now.revision, trend(context, now), checks_of(context, now), audits))
