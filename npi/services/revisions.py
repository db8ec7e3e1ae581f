"""Storing a program, and each later version of it. Every edit and import ends here."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from npi.gating.gates import exits_of
from npi.gating.requests import Request, signers_of, undecided_requests
from npi.gating.revising.differences import changes_between
from npi.gating.revising.guards import forbidden, guards
from npi.gating.revising.rebasing import rebased
from npi.gating.revising.rosters import tests_set_aside
from npi.gating.sentences import awaited, subject
from npi.gating.standing import unjudged
from npi.model.acts import Act, Entry, Rejected, Revised, RevisionProposed
from npi.model.changes import Appointment, Change, Guard
from npi.model.diagnostics import Refused, raise_errors
from npi.model.program import Program
from npi.model.references import reference_faults
from npi.readiness.assessment import assess
from npi.services.access import require_creator
from npi.services.context import Context
from npi.services.imports.bases import Bases
from npi.services.records import Damaged, Records
from npi.services.statements import optional
from npi.services.versions import program_at
from npi.store.ledger import add_proposal, proposed_document
from npi.store.programs import add_program, add_revision, digest_of, document_of, lock_program


@dataclass(frozen=True)
class Revision:
    number: int
    """The revision that is now current."""
    changed: bool = True
    waiting: tuple[str, ...] = ()
    """If the change is only proposed: who must confirm it, and why."""
    request: int | None = None
    """The proposal's ledger entry."""

    def sentence(self, program_id: str) -> str:
        if not self.waiting:
            return f"{program_id} is {'now' if self.changed else 'unchanged'} at revision {self.number}."
        people = "".join(f"\n  {line}" for line in self.waiting)
        return (
            f"{program_id} stays at revision {self.number}. "
            f"The change is only proposed, as ledger entry {self.request}, and waits for:{people}"
            f"\nThey agree in the dashboard, or with: npi confirm {program_id} {self.request}"
        )


def create_program(context: Context, program: Program, reason: str = "") -> Revision:
    with creating(context, program, reason) as records:
        return Revision(records.revised.revision)


@contextmanager
def creating(context: Context, program: Program, reason: str) -> Iterator[Records]:
    """What is written inside is stored with the first revision, or neither is."""
    require_creator(context.caller, program)
    check_schedulable(program)
    with context.store.writing() as session:
        if lock_program(session, program.id):
            raise Refused(f'The id "{program.id}" is taken. Choose another.')
        add_program(session, program.id)
        records = Records(context, session, program.id)
        _store(records, program, document_of(program), optional(reason))
        yield records


def revise(records: Records, program: Program, reason: str = "") -> Revision:
    """Inside `changing`, once the caller's role has been checked."""
    reason, document = optional(reason), document_of(program)
    if digest_of(document) == records.revised.digest:
        return Revision(records.revised.revision, changed=False)
    if needed := _vetted(records, program):
        return _propose(records, program, document, needed, reason)
    return _store(records, program, document, reason)


def apply_proposal(records: Records, request: Request, proposal: RevisionProposed) -> Revision:
    """Once `request` has all its confirmations. The rules are those of now, not of when it was made."""
    document = proposed_document(records.session, records.program_id, request.number)
    if document is None or digest_of(document) != proposal.digest:
        raise Damaged(records.program_id, f"The revision proposed in entry {request.number} was altered")
    base = program_at(records, proposal.base)
    program = rebased(base, Program.model_validate_json(document), records.program)
    confirmed = {(guard.kind, guard.group) for guard in proposal.guards}
    for guard in _vetted(records, program):
        if (guard.kind, guard.group) not in confirmed:
            raise Refused(f"By now it also {guard.text}. Reject this proposal, and make it again.")
    Bases(records).adopt(request.number)
    return _store(records, program, document_of(program), request.act.reason, request)


def check_schedulable(program: Program, entries: Sequence[Entry] = ()) -> None:
    """As its file alone, and with the links that vetoes and reopened gates add."""
    raise_errors(fault.diagnostic for fault in reference_faults(program))
    assess(program, unjudged(program), None)
    if any(_adds_links(entry.act) for entry in entries):
        assess(program, unjudged(program, entries), None)


def _adds_links(act: Act) -> bool:
    return act.kind == "reopened" or (act.kind == "vetoed" and bool(act.tasks))


def _vetted(records: Records, program: Program) -> list[Guard]:
    """Refuses what nobody may do, and returns what someone must confirm."""
    old, needed = records.program, []
    if old.model_copy(update={"tasks": ()}) != program.model_copy(update={"tasks": ()}):
        raise_errors(fault.diagnostic for fault in reference_faults(program))
        standing = records.standing()
        if reasons := dict.fromkeys(forbidden(old, program, standing)):
            raise Refused("The revision is refused:" + "".join(f"\n  {reason}" for reason in reasons))
        needed = guards(records.judge(), program, standing, partial(program_at, records))
    check_schedulable(program, records.entries)
    return needed


def _propose(records: Records, program: Program, document: str, needed: list[Guard], reason: str) -> Revision:
    if not reason and (roster := next((guard for guard in needed if guard.kind == "roster"), None)):
        raise Refused(f"The revision {roster.text}. That needs a reason, and then a second person.")
    proposal = RevisionProposed(
        base=records.revised.revision,
        digest=digest_of(document),
        guards=tuple(needed),
        changes=_changes(records, program),
        reason=reason,
    )
    request = next((each for each in undecided_requests(records.entries) if _same(each, proposal)), None)
    if request is None:
        request = Request(records.record(proposal), proposal)
        add_proposal(records.session, records.program_id, request.number, document)
        _supersede(records, request)
    return Revision(proposal.base, False, awaited(records.program, request), request.number)


def _supersede(records: Records, newer: Request) -> None:
    """Takes back the requester's earlier proposals of the same guarded changes."""
    for older in undecided_requests(records.entries[: newer.number - 1]):
        if (older.requester, older.guards) == (newer.requester, newer.guards):
            what, why = subject(older.act, records.program), f"Entry {newer.number} replaces it"
            records.record(Rejected(entry=older.number, subject=what, reason=why))


def _same(request: Request, proposal: RevisionProposed) -> bool:
    return request.act.model_copy(update={"reason": proposal.reason}) == proposal


def _store(
    records: Records, program: Program, document: str, reason: str, request: Request | None = None
) -> Revision:
    old = records.program if records.entries else None
    revised = Revised(
        revision=records.revised.revision + 1 if old else 1,
        digest=digest_of(document),
        build=program.build,
        reason=reason,
        changes=_changes(records, program) if old else (),
        appointments=_appointments(old, request) if old and request else (),
        request=request.number if request else None,
        set_aside=tests_set_aside(old, program) if old else (),
    )
    add_revision(records.session, program.id, revised.revision, document)
    records.record(revised)
    return Revision(revised.revision)


def _changes(records: Records, program: Program) -> tuple[Change, ...]:
    return changes_between(records.program, program, exits_of(records.program, records.entries))


def _appointments(old: Program, request: Request) -> tuple[Appointment, ...]:
    return tuple(
        Appointment(
            group=guard.group,
            signer=signer,
            confirmed_by=entry.actor.name,
            as_administrator=entry.actor.name not in signers_of(old, guard.group),
        )
        for entry, confirmed in request.confirmations
        for guard in (request.guards[position] for position in confirmed.guards)
        for signer in guard.appoints
        if guard.group
    )
