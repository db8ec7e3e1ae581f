"""Answering an earlier entry: confirming or rejecting a request, and revoking what was granted."""

from dataclasses import replace

from npi.gating.gates.evaluation import open_requests
from npi.gating.ledger_text import awaited, subject
from npi.gating.signoff.requests import (
    Request,
    confirmable_guards,
    confirmers,
    granted,
    revokers,
)
from npi.model.diagnostics import NotFound, Refused
from npi.model.ledger import events
from npi.model.ledger.events import (
    Confirmed,
    Entry,
    Lifted,
    LiftRequested,
    Rejected,
    RevisionProposed,
    Revoked,
)
from npi.services.auth.permissions import Forbidden
from npi.services.plans.revisions import apply_proposal
from npi.services.state.context import Context
from npi.services.state.transaction import ProgramTransaction, write_program
from npi.services.text_validation import optional_text, required_text


def confirm(context: Context, program_id: str, number: int, reason: str = "") -> Entry:
    with write_program(context, program_id) as tx:
        request = _open_request(tx, number)
        event, guards = request.event, _require_confirmer(tx, request)
        confirmed = Confirmed(
            entry=number,
            subject=subject(event, tx.program),
            guards=guards,
            final=len(guards) == len(request.open_guards),
            reason=optional_text(reason),
        )
        entry = tx.record(confirmed)
        if isinstance(event, LiftRequested):
            vetoes = tx.evaluation().gate(event.phase).signoff(event.group).veto_entries
            numbers = tuple(each.number for each in vetoes)
            tx.record(Lifted(phase=event.phase, group=event.group, vetoes=numbers, reason=event.reason))
        elif isinstance(event, RevisionProposed) and confirmed.final:
            confirmations = (*request.confirmations, (entry, confirmed))
            apply_proposal(tx, replace(request, confirmations=confirmations), event)
        return entry


def reject(context: Context, program_id: str, number: int, reason: str) -> Entry:
    """By someone who could confirm it, or by the requester."""
    with write_program(context, program_id) as tx:
        request = _open_request(tx, number)
        if context.caller.name != request.requester:
            _require_confirmer(tx, request)
        return tx.record(
            Rejected(entry=number, subject=subject(request.event, tx.program), reason=required_text(reason))
        )


def revoke(context: Context, program_id: str, number: int, reason: str) -> Entry:
    """Ends a waiver, a delegation, an attestation or a carrying forward."""
    with write_program(context, program_id) as tx:
        entry = _entry(tx, number)
        if context.caller.name not in (people := dict.fromkeys(_revokers(tx, entry))):
            raise Forbidden(f"Only {', '.join(people)} may revoke entry {number}.")
        if earlier := events.answers(tx.entries, Revoked).get(number):
            raise Refused(f"Entry {number} was revoked in entry {earlier.number}.")
        for waiver in tx.evaluator().waivers:
            if waiver.number == number and waiver.state in ("requested", "expired", "rejected"):
                remedy = " Reject the request instead." if waiver.state == "requested" else ""
                raise Refused(f"Waiver {number} is not in force: it is {waiver.state}.{remedy}")
        return tx.record(
            Revoked(entry=number, subject=subject(entry.event, tx.program), reason=required_text(reason))
        )


def _revokers(tx: ProgramTransaction, entry: Entry) -> tuple[str, ...]:
    if people := revokers(tx.program, entry):
        return people
    event = entry.event
    remedy = f" It confirms entry {event.entry}." if isinstance(event, Confirmed) else ""
    raise Refused(
        f"Entry {entry.number} is not a waiver, a delegation, an attestation or a carrying forward.{remedy}"
    )


def _entry(tx: ProgramTransaction, number: int) -> Entry:
    if not 1 <= number <= len(tx.entries):
        raise NotFound("ledger entry", str(number), ())
    return tx.entries[number - 1]


def _open_request(tx: ProgramTransaction, number: int) -> Request:
    _entry(tx, number)
    requests = {request.number: request for request in open_requests(tx.evaluator())}
    if number not in requests:
        others = f"Those that wait: {', '.join(map(str, requests))}." if requests else "Nothing waits."
        raise Refused(f"Entry {number} does not wait for confirmation{_fate(tx, number)}. {others}")
    return requests[number]


def _fate(tx: ProgramTransaction, number: int) -> str:
    if answer := (granted(tx.entries) | events.answers(tx.entries, Rejected)).get(number):
        return f": {answer.by} {answer.event.kind} it in entry {answer.number}"
    states = (waiver.state for waiver in tx.evaluator().waivers if waiver.number == number)
    return next((f": the waiver is {state}" for state in states), "")


def _require_confirmer(tx: ProgramTransaction, request: Request) -> tuple[int, ...]:
    """Returns the guards that the caller confirms, if it is a proposed revision."""
    caller, program = tx.context.caller, tx.program
    guards = confirmable_guards(program, request, caller.name, caller.administrator) if caller.name else ()
    if guards or caller.name in confirmers(program, request):
        return guards
    if any(caller.name in guard.appoints for guard in request.open_guards.values()):
        rule = "Nobody confirms their own appointment. "
    elif caller.name == request.requester:
        rule = "It needs a second person. "
    else:
        rule = ""
    raise Forbidden(f"{rule}Entry {request.number} waits for {'; and for '.join(awaited(program, request))}.")
