"""Answering an earlier entry: confirming or rejecting a request, and revoking what was granted."""

from dataclasses import replace

from npi.gating.requests import Request, confirmable_guards, confirmers, granted, second_people, signers_of
from npi.gating.sentences import awaited, subject
from npi.gating.standing import open_requests
from npi.model import acts
from npi.model.acts import Confirmed, Entry, Lifted, LiftRequested, Rejected, RevisionProposed, Revoked
from npi.model.diagnostics import NotFound, Refused
from npi.services.access import Forbidden
from npi.services.context import Context
from npi.services.records import Records, changing
from npi.services.revisions import apply_proposal
from npi.services.statements import optional, stated


def confirm(context: Context, program_id: str, number: int, reason: str = "") -> Entry:
    with changing(context, program_id) as records:
        request = _open_request(records, number)
        act, guards = request.act, _require_confirmer(records, request)
        confirmed = Confirmed(
            entry=number,
            subject=subject(act, records.program),
            guards=guards,
            final=len(guards) == len(request.open_guards),
            reason=optional(reason),
        )
        entry = records.record(confirmed)
        if isinstance(act, LiftRequested):
            vetoes = records.standing().gate(act.phase).signoff(act.group).veto_entries
            numbers = tuple(each.number for each in vetoes)
            records.record(Lifted(phase=act.phase, group=act.group, vetoes=numbers, reason=act.reason))
        elif isinstance(act, RevisionProposed) and confirmed.final:
            confirmations = (*request.confirmations, (entry, confirmed))
            apply_proposal(records, replace(request, confirmations=confirmations), act)
        return entry


def reject(context: Context, program_id: str, number: int, reason: str) -> Entry:
    """By someone who could confirm it, or by the requester."""
    with changing(context, program_id) as records:
        request = _open_request(records, number)
        if context.caller.name != request.requester:
            _require_confirmer(records, request)
        return records.record(
            Rejected(entry=number, subject=subject(request.act, records.program), reason=stated(reason))
        )


def revoke(context: Context, program_id: str, number: int, reason: str) -> Entry:
    """Ends a waiver, a delegation, an attestation or a carrying forward."""
    with changing(context, program_id) as records:
        entry = _entry(records, number)
        if context.caller.name not in (people := dict.fromkeys(_revokers(records, entry))):
            raise Forbidden(f"Only {', '.join(people)} may revoke entry {number}.")
        if earlier := acts.answers(records.entries, Revoked).get(number):
            raise Refused(f"Entry {number} was revoked in entry {earlier.number}.")
        for waiver in records.judge().waivers:
            if waiver.number == number and waiver.state in ("requested", "expired", "rejected"):
                remedy = " Reject the request instead." if waiver.state == "requested" else ""
                raise Refused(f"Waiver {number} is not in force: it is {waiver.state}.{remedy}")
        return records.record(
            Revoked(entry=number, subject=subject(entry.act, records.program), reason=stated(reason))
        )


def _revokers(records: Records, entry: Entry) -> tuple[str, ...]:
    act, program, author = entry.act, records.program, entry.actor.name
    match act:
        case acts.WaiverRequested():
            return (author, *program.tpms, *second_people(program, act, author))
        case acts.Delegated():
            return (author, act.delegate, *signers_of(program, act.group))
        case acts.CarriedForward():
            return (author, *(signers_of(program, act.group) if act.group else program.tpms))
        case acts.Attested():
            return (author,)
    remedy = f" It confirms entry {act.entry}." if isinstance(act, Confirmed) else ""
    raise Refused(
        f"Entry {entry.number} is not a waiver, a delegation, an attestation or a carrying forward.{remedy}"
    )


def _entry(records: Records, number: int) -> Entry:
    if not 1 <= number <= len(records.entries):
        raise NotFound("ledger entry", str(number), ())
    return records.entries[number - 1]


def _open_request(records: Records, number: int) -> Request:
    _entry(records, number)
    requests = {request.number: request for request in open_requests(records.judge())}
    if number not in requests:
        others = f"Those that wait: {', '.join(map(str, requests))}." if requests else "Nothing waits."
        raise Refused(f"Entry {number} does not wait for confirmation{_fate(records, number)}. {others}")
    return requests[number]


def _fate(records: Records, number: int) -> str:
    if answer := (granted(records.entries) | acts.answers(records.entries, Rejected)).get(number):
        return f": {answer.by} {answer.act.kind} it in entry {answer.number}"
    states = (waiver.state for waiver in records.judge().waivers if waiver.number == number)
    return next((f": the waiver is {state}" for state in states), "")


def _require_confirmer(records: Records, request: Request) -> tuple[int, ...]:
    """Returns the guards that the caller confirms, if it is a proposed revision."""
    caller, program = records.context.caller, records.program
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
