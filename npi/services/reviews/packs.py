"""Review packs: drafting one, freezing one, and reading a frozen one back."""

from datetime import date

from npi.gating.bugs.register import bug_register
from npi.gating.gates.reviews import Review, find_review, reviews_of
from npi.gating.verdicts.yields import failures_by_test, has_yield, yield_by_config
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.ledger.reviews import ReviewFrozen, ReviewOrDate
from npi.model.ledger.watermark import Watermark
from npi.reports.pack.agenda import MAX_LENGTHS, NO_AGENDA, SECTIONS, Agenda
from npi.reports.pack.content import as_frozen, draft_of
from npi.reports.pack.content.facts import Facts
from npi.reports.pack.document import Pack
from npi.services.auth.permissions import require_tpm
from npi.services.plans.checks import checks_of
from npi.services.plans.scenarios import list_scenarios
from npi.services.reviews.diffs import compare_snapshot
from npi.services.reviews.playbook import playbook_of
from npi.services.reviews.trends import trend
from npi.services.state.context import Context
from npi.services.state.snapshots import ProgramSnapshot, load_snapshot, snapshot_of
from npi.services.state.transaction import LedgerIntegrityError, read_program, write_program
from npi.services.text_validation import optional_text
from npi.store.documents import add_review, review_document
from npi.store.results.batches import batch_hash
from npi.store.revisions import digest_of

MAX_TASKS_AUDITED = 5_000
"""The playbook levels the plan many times over."""


def draft_pack(
    context: Context,
    program_id: str,
    phase_id: str,
    as_of: date | Watermark | None = None,
    since: ReviewOrDate | None = None,
    agenda: Agenda = NO_AGENDA,
) -> Pack:
    return _draft(context, load_snapshot(context, program_id, as_of), phase_id, since, agenda)


def freeze_review(
    context: Context,
    program_id: str,
    phase_id: str,
    since: ReviewOrDate | None = None,
    agenda: Agenda = NO_AGENDA,
) -> Review:
    """The pack is written from a snapshot before the program is locked, so that nobody waits for it."""
    with read_program(context, program_id) as tx:
        require_tpm(context.caller, tx.program, "freeze a review")
        now = snapshot_of(tx)
    draft = _draft(context, now, phase_id, since, agenda)
    with write_program(context, program_id) as tx:
        require_tpm(context.caller, tx.program, "freeze a review")
        number = 1 + len(reviews_of(tx.entries))
        document = as_frozen(draft, number, context.caller.actor.name).model_dump_json()
        add_review(tx.session, program_id, number, document)
        review = ReviewFrozen(
            number=number,
            phase=now.assessment.program.phase(phase_id).id,
            verdict=draft.summary.verdict,
            digest=digest_of(document),
            moment=draft.moment,
            entries=now.watermark.entries,
            evidence=now.watermark.evidence,
            evidence_hash=batch_hash(tx.session, program_id, now.watermark.evidence),
        )
        return Review(tx.record(review), review)


def list_reviews(context: Context, program_id: str) -> list[Review]:
    """The oldest first."""
    with read_program(context, program_id) as tx:
        return reviews_of(tx.entries)


def frozen_pack(context: Context, program_id: str, number: int, phase_id: str | None = None) -> Pack:
    """With a phase, the review must be of that one."""
    with read_program(context, program_id) as tx:
        review = find_review(tx.entries, number).terms
        document = review_document(tx.session, program_id, number)
    if phase_id is not None and phase_id.casefold() != review.phase.casefold():
        message = f'Review {number} is of "{review.phase}", not of "{phase_id}"'
        raise InputError(Diagnostic("other-phase", message, f"`npi review list {program_id}` lists them."))
    if document is None or digest_of(document) != review.digest:
        raise LedgerIntegrityError(program_id, f"The pack of review {number} is missing or was altered")
    return Pack.model_validate_json(document)


def _draft(
    context: Context, now: ProgramSnapshot, phase_id: str, since: ReviewOrDate | None, agenda: Agenda
) -> Pack:
    agenda, program = _checked(agenda), now.assessment.program
    diff = compare_snapshot(context, now, phase_id, since)
    audits = playbook_of(context, now).audits if len(program.tasks) <= MAX_TASKS_AUDITED else None
    criteria = [each for each in program.criteria if each.phase == diff.phase.id]
    with read_program(context, program.id, now.watermark) as tx:
        evaluator = tx.evaluator()
        bugs, units = bug_register(evaluator), list(tx.units.at(tx.moment).units.values())
        yields = {each.id: yield_by_config(evaluator, each) for each in criteria if has_yield(each)}
        failures = failures_by_test(evaluator, criteria)
    scenarios = [each for each in list_scenarios(context, program.id) if each.time <= now.watermark.moment]
    history, checks = trend(context, now), checks_of(context, now)
    return draft_of(
        Facts(diff, now.revision, history, checks, audits, bugs, units, yields, failures, scenarios), agenda
    )


def _checked(agenda: Agenda) -> Agenda:
    """The summary keeps its line breaks. The ask and the recommendation are each one paragraph."""
    words = {}
    for name, most in MAX_LENGTHS.items():
        lines = (" ".join(line.split()) for line in optional_text(getattr(agenda, name), name).splitlines())
        words[name] = ("\n" if name == "summary" else " ").join(filter(None, lines))
        if len(words[name]) > most:
            message = f"The {name} has {len(words[name]):,} characters, and may have {most}"
            raise InputError(Diagnostic("too-long", message, "Shorten it: it must fit on the first slide."))
    keys = [key.strip().casefold() for each in agenda.leave_out for key in each.split(",") if key.strip()]
    if unknown := [key for key in keys if key not in SECTIONS]:
        message = f'"{unknown[0][:40]}" is not a section that can be left out'
        raise InputError(Diagnostic("section", message, f"Choose from: {', '.join(SECTIONS)}."))
    return Agenda(**words, leave_out=tuple(keys))
