"""Drafting the weekly mail from the records, and sending what the TPM has made of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from npi.gating.signoff.requests import responsible_people
from npi.model.diagnostics import Diagnostic, InputError, NotFound, Refused
from npi.model.ledger.events import Entry, events_of
from npi.model.ledger.week import WeeklyMailed
from npi.model.notifications import Message
from npi.readiness.buffer.fever import current_baseline, phase_in_question
from npi.readiness.diffs import Diff
from npi.readiness.risk_register import listed_risks
from npi.reports.text.weekly import computed_text, mail_subject, mail_text
from npi.services.auth.permissions import require_tpm
from npi.services.bugs.views import list_bugs
from npi.services.figures.catalog import ranking_figure
from npi.services.notifications.recipients import Mailed, address_of, mail_channels
from npi.services.notifications.transports import MAX_SUBJECT_CHARACTERS
from npi.services.reviews.diffs import compare_snapshot, past_week_of, week_before
from npi.services.state.context import Context
from npi.services.state.snapshots import ProgramSnapshot, current_snapshot
from npi.services.state.transaction import read_program, write_program
from npi.services.text_validation import required_text
from npi.store.outbox import add_messages

MAX_MAIL_CHARACTERS = 100_000
_LONGEST_GAP = timedelta(days=31)


@dataclass(frozen=True)
class MailDraft:
    subject: str
    text: str
    computed: str
    """It is put under the text, and cannot be edited."""
    to: Sequence[str]
    """Those who got the last one, or else the TPMs, axis owners, signers and viewers."""
    people: Sequence[str]
    """All who may get it: everyone with a role."""


def draft_mail(context: Context, program_id: str, now: ProgramSnapshot | None = None) -> MailDraft:
    """About the next gate."""
    now = now or current_snapshot(context, program_id)
    with read_program(context, program_id) as tx:
        people = tx.audience.people
    program, last = now.assessment.program, _last_mail(now.entries)
    diff = _period(context, now, last[0] if last else None)
    goal = phase_in_question(now.assessment, current_baseline(now.assessment, now.entries), None)
    risks = listed_risks(now.assessment, ranking_figure(now, goal).gains)
    usual = _last_readers(now.entries, last[1]) if last else (*responsible_people(program), *program.viewers)
    return MailDraft(
        mail_subject(diff),
        mail_text(diff, list_bugs(context, program_id), risks),
        computed_text(now.assessment, diff.phase.id),
        [name for name in dict.fromkeys(usual) if name in people],
        sorted(people),
    )


def _last_mail(entries: Sequence[Entry]) -> tuple[Entry, WeeklyMailed] | None:
    return next(events_of(reversed(entries), WeeklyMailed), None)


def _last_readers(entries: Sequence[Entry], last: WeeklyMailed) -> list[str]:
    """With those who got the same mail before it was sent on to someone else."""
    same = (
        each
        for _, each in events_of(entries, WeeklyMailed)
        if each.subject == last.subject and each.text == last.text
    )
    return [name for each in same for name in each.people]


def _period(context: Context, now: ProgramSnapshot, last: Entry | None) -> Diff:
    """The past week. A late mail starts at the last one, so that no day is left out of both."""
    moment = now.watermark.moment
    if last and moment - _LONGEST_GAP <= last.time < week_before(moment):
        return compare_snapshot(context, now, now.assessment.evaluation.next_or_last_gate.phase.id, last.time)
    return past_week_of(context, now)


def send_weekly_mail(context: Context, program_id: str, subject: str, text: str, to: Sequence[str]) -> Mailed:
    """Only to people with a role. Whoever has had the same mail today does not get it again."""
    now = current_snapshot(context, program_id)
    with write_program(context, program_id, verify=False) as tx:
        require_tpm(context.caller, tx.program, "send the weekly mail")
        subject = required_text(subject, "subject", MAX_SUBJECT_CHARACTERS)
        text = required_text(text, "mail's text", MAX_MAIL_CHARACTERS)
        if not to:
            raise InputError(Diagnostic("empty", "The mail is to nobody", "Name who gets it."))
        for name in (name for name in to if name not in tx.audience.people):
            if tx.program.is_supplier(name):
                raise Refused(f"{name} is a supplier, and may see nothing but their own deliveries.")
            raise NotFound("person with a role in the program called", name, tx.audience.people)
        channels, outcome = mail_channels(context), Mailed()
        had = {
            name
            for entry, sent in events_of(tx.entries, WeeklyMailed)
            if (sent.subject, sent.text, entry.time.astimezone(tx.program.zone).date())
            == (subject, text, tx.today)
            for name in sent.people
        }
        for name in dict.fromkeys(to):
            reached = outcome.queued if address_of(tx, channels, name) else outcome.unreachable
            (outcome.already if name in had else reached).append(name)
        if outcome.queued:
            computed = computed_text(now.assessment, now.assessment.evaluation.next_or_last_gate.phase.id)
            tx.record(
                WeeklyMailed(subject=subject, text=text, computed=computed, people=tuple(outcome.queued))
            )
            message = Message(
                subject=f"[{tx.program.title}] {subject}",
                text=f"{text}\n\n{computed}",
                page="overview",
                author=context.caller.name,
            )
            add_messages(
                tx.session, program_id, message, (("mail", name) for name in outcome.queued), context.clock()
            )
        return outcome
