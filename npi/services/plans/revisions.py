"""Storing a program, and each later version of it. Every edit and import ends here."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from itertools import islice, starmap
from types import MappingProxyType
from typing import NamedTuple

from npi.gating.gates.evaluation import without_evidence
from npi.gating.gates.gates import exits_of
from npi.gating.ledger_text import awaited, awaited_for, subject
from npi.gating.revisions.differences import changes_between
from npi.gating.revisions.guards import forbidden, guards, promoted_suppliers
from npi.gating.revisions.rebasing import rebased
from npi.gating.revisions.rosters import tests_set_aside
from npi.gating.signoff.requests import Request, signers_of, undecided_requests
from npi.model.diagnostics import Refused, raise_errors
from npi.model.formatting import pluralize
from npi.model.ledger.changes import Appointment, Change, Guard
from npi.model.ledger.events import Entry, Event, Rejected, Revised, RevisionProposed
from npi.model.plan.deliveries import delivery_reports
from npi.model.plan.edits import same_structure
from npi.model.program.program import Program
from npi.model.program.references import new_reference_faults, reference_faults, risk_faults
from npi.model.registers.risks import risk_changes
from npi.readiness.assessment import Assessment, assess
from npi.services.auth.permissions import Forbidden, require_creator
from npi.services.auth.spelling import with_known_spellings
from npi.services.imports.bases import Bases
from npi.services.plans.revision_history import program_at
from npi.services.state.access import is_only_a_supplier
from npi.services.state.context import Context
from npi.services.state.revision_cache import cache_revision
from npi.services.state.snapshots import last_assessment, present_assessment
from npi.services.state.stated_days import Changes, stated_changes, with_changes
from npi.services.state.transaction import LedgerIntegrityError, ProgramTransaction
from npi.services.text_validation import optional_text
from npi.store.ledger import add_proposal, proposed_document
from npi.store.programs import add_program, lock_program
from npi.store.revisions import (
    Delta,
    StoredRevision,
    add_revision,
    apply_deltas,
    delta_between,
    digest_of,
    document_of,
    needs_checkpoint,
    parse_checkpoint,
    without_tasks,
)

_MAX_RISKS_NAMED = 20
"""In one ledger entry."""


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


class _Prepared(NamedTuple):
    """The next revision, before it is stored."""

    document: str
    revision: StoredRevision
    relinked: bool = True
    """Whether the settings or the plan's structure may have changed, and not only lengths or progress."""
    stated: Changes = MappingProxyType({})
    progress: bool = False
    answered: Collection[str] = ()


def create_program(context: Context, program: Program, reason: str = "") -> Revision:
    with creating(context, program, reason) as tx:
        return Revision(tx.revised.revision)


@contextmanager
def creating(context: Context, program: Program, reason: str) -> Iterator[ProgramTransaction]:
    """What is written inside is stored with the first revision, or neither is."""
    with context.store.reading() as session:
        program = with_known_spellings(session, program)
    require_creator(context.caller, program)
    if not (context.caller.operator or context.caller.administrator) and is_only_a_supplier(context):
        raise Forbidden("A supplier may not create a program.")
    check_schedulable(program)
    with context.store.writing() as session:
        if lock_program(session, program.id):
            raise Refused(f'The id "{program.id}" is taken. Choose another.')
        add_program(session, program.id)
        tx = ProgramTransaction(context, session, program.id)
        _store(tx, _dated(tx, _prepare(None, program), {}), optional_text(reason))
        yield tx


def revise(
    tx: ProgramTransaction,
    program: Program,
    reason: str = "",
    restated: Mapping[str, date] | None = None,
    answered: Collection[str] = (),
) -> Revision:
    """Inside `write_program`, once the caller's role has been checked.

    `restated` gives the day on which those tasks' time left was stated, whether or not it has changed.
    `answered` are the deliveries whose promise a person gives, even if it is the same as before.
    """
    program = with_known_spellings(tx.session, program, tx.program)
    reason, delta = optional_text(reason), delta_between(tx.revision, program)
    known, restated = tx.stated_days.days, restated or {}
    if delta is None and not answered and all(known.get(name) == day for name, day in restated.items()):
        return Revision(tx.revised.revision, changed=False)
    prepared = _dated(tx, _prepare(tx.revision, program, delta or Delta(base=tx.revision.digest)), restated)
    if needed := _validate_revision(tx, prepared):
        return _propose(tx, program, needed, reason)
    return _store(tx, prepared._replace(answered=answered), reason)


def try_revision(tx: ProgramTransaction, program: Program) -> tuple[str, ...]:
    """Raises what `revise` would, and returns whom it would wait for. It stores nothing."""
    program = with_known_spellings(tx.session, program, tx.program)
    if (delta := delta_between(tx.revision, program)) is None:
        return ()
    needed = _validate_revision(tx, _dated(tx, _prepare(tx.revision, program, delta), {}))
    return awaited_for(tx.program, needed, tx.context.caller.actor.name)


def apply_proposal(tx: ProgramTransaction, request: Request, proposal: RevisionProposed) -> Revision:
    """Once `request` has all its confirmations. The rules are those of now, not of when it was made."""
    document = proposed_document(tx.session, tx.program_id, request.number)
    if document is None or digest_of(document) != proposal.digest:
        raise LedgerIntegrityError(
            tx.program_id, f"The revision proposed in entry {request.number} was altered"
        )
    base = program_at(tx, proposal.base)
    program = rebased(base, Program.model_validate_json(document), tx.program)
    confirmed = {(guard.kind, guard.group) for guard in proposal.guards}
    prepared = _dated(tx, _prepare(tx.revision, program, delta_between(tx.revision, program)), {})
    for guard in _validate_revision(tx, prepared):
        if (guard.kind, guard.group) not in confirmed:
            raise Refused(f"By now it also {guard.text}. Reject this proposal, and make it again.")
    Bases(tx).adopt(request.number)
    return _store(tx, prepared, request.event.reason, request)


def check_schedulable(program: Program, entries: Sequence[Entry] = ()) -> None:
    """As its file alone, and with the links that vetoes and reopened gates add."""
    raise_errors(fault.diagnostic for fault in reference_faults(program))
    _schedule_without_evidence(program, entries, None)


def _schedule_without_evidence(
    program: Program, entries: Sequence[Entry], like: Assessment | None
) -> Assessment:
    alone = assess(program, without_evidence(program), None, like=like)
    if any(_adds_links(entry.event) for entry in entries):
        assess(program, without_evidence(program, entries), None, like=alone)
    return alone


def _adds_links(event: Event) -> bool:
    return event.kind == "reopened" or (
        (event.kind == "vetoed" or event.kind == "restated") and bool(event.tasks)
    )


def _prepare(base: StoredRevision | None, program: Program, delta: Delta | None = None) -> _Prepared:
    """Parses the document, so that the cache holds just what another process would read."""
    if base is None or delta is None or needs_checkpoint(base, delta):
        document = document_of(program)
        return _Prepared(document, cache_revision(parse_checkpoint(document)))
    document = document_of(delta)
    revision = cache_revision(apply_deltas(base, [document]))
    in_place = revision.settings_version == base.settings_version and delta.removed == tuple(delta.inserted)
    pairs = ((base.program.tasks[position], task) for position, task in delta.inserted.items())
    return _Prepared(document, revision, not (in_place and all(starmap(same_structure, pairs))))


def _dated(tx: ProgramTransaction, prepared: _Prepared, restated: Mapping[str, date]) -> _Prepared:
    program = prepared.revision.program
    old, known = (tx.program, tx.stated_days.days) if tx.entries else (None, {})
    changes, progress = stated_changes(old, program, known, tx.moment.astimezone(program.zone).date())
    unrecorded = known if old and tx.revised.stated is None else {}
    return prepared._replace(
        stated={**unrecorded, **changes, **restated}, progress=progress or bool(restated)
    )


def _validate_revision(tx: ProgramTransaction, prepared: _Prepared) -> list[Guard]:
    """Refuses what nobody may do, and returns what someone must confirm."""
    old, program, needed = tx.program, prepared.revision.program, []
    if prepared.revision.settings_version != tx.revision.settings_version:
        raise_errors(fault.diagnostic for fault in reference_faults(program))
        evaluation = tx.evaluation()
        if reasons := dict.fromkeys(
            (*forbidden(old, program, evaluation), *promoted_suppliers(old, program, tx.entries))
        ):
            raise Refused("The revision is refused:" + "".join(f"\n  {reason}" for reason in reasons))
        needed = guards(tx.evaluator(), program, evaluation, partial(program_at, tx))
    elif prepared.revision.risks_version != tx.revision.risks_version:
        raise_errors(fault.diagnostic for fault in risk_faults(program))
    last = last_assessment(tx)
    if not prepared.relinked and last and without_tasks(last.program) == without_tasks(old):
        # No cycle can be new, but a date may be out of range. The next status reuses this schedule.
        stated = with_changes(tx.stated_days, [prepared.stated])
        present_assessment(tx, prepared.revision, replace(last.evaluation, stated=stated))
    else:
        raise_errors(fault.diagnostic for fault in new_reference_faults(old, program, tx.tasks))
        like = tx.cache.peek("without evidence") or last
        tx.cache.put("without evidence", _schedule_without_evidence(program, tx.entries, like))
    return needed


def _propose(tx: ProgramTransaction, program: Program, needed: list[Guard], reason: str) -> Revision:
    if not reason and (roster := next((guard for guard in needed if guard.kind == "roster"), None)):
        raise Refused(f"The revision {roster.text}. That needs a reason, and then a second person.")
    document = document_of(program)
    proposal = RevisionProposed(
        base=tx.revised.revision,
        digest=digest_of(document),
        guards=tuple(needed),
        changes=_changes(tx, program),
        reason=reason,
    )
    request = next((each for each in undecided_requests(tx.entries) if _same(each, proposal)), None)
    if request is None:
        request = Request(tx.record(proposal), proposal)
        add_proposal(tx.session, tx.program_id, request.number, document)
        _supersede(tx, request)
    return Revision(proposal.base, False, awaited(tx.program, request), request.number)


def _supersede(tx: ProgramTransaction, newer: Request) -> None:
    """Takes back the requester's earlier proposals of the same guarded changes."""
    for older in undecided_requests(tx.entries[: newer.number - 1]):
        if (older.requester, older.guards) == (newer.requester, newer.guards):
            what, why = subject(older.event, tx.program), f"Entry {newer.number} replaces it"
            tx.record(Rejected(entry=older.number, subject=what, reason=why))


def _same(request: Request, proposal: RevisionProposed) -> bool:
    return request.event.model_copy(update={"reason": proposal.reason}) == proposal


def _store(
    tx: ProgramTransaction, prepared: _Prepared, reason: str, request: Request | None = None
) -> Revision:
    old, program = tx.program if tx.entries else None, prepared.revision.program
    revised = Revised(
        revision=tx.revised.revision + 1 if old else 1,
        digest=prepared.revision.digest,
        delta=prepared.revision.replay_cost > 0,
        stated=dict(prepared.stated),
        progress=prepared.progress,
        deliveries=delivery_reports(old.tasks if old else (), program.tasks, prepared.answered),
        build=program.build,
        reason=reason,
        changes=_changes(tx, program) if old else (),
        appointments=_appointments(old, request) if old and request else (),
        request=request.number if request else None,
        set_aside=tests_set_aside(old, program) if old else (),
        risks=_risk_changes(old, program) if old else (),
    )
    add_revision(tx.session, program.id, revised.revision, prepared.document)
    tasks_only = old is not None and prepared.revision.settings_version == tx.revision.settings_version
    tx.record(revised, tasks_only=tasks_only)
    return Revision(revised.revision)


def _changes(tx: ProgramTransaction, program: Program) -> tuple[Change, ...]:
    return changes_between(tx.program, program, exits_of(tx.program, tx.entries))


def _risk_changes(old: Program, new: Program) -> tuple[str, ...]:
    changes = risk_changes(old.risks, new.risks)
    named, rest = tuple(islice(changes, _MAX_RISKS_NAMED)), sum(1 for _ in changes)
    return (*named, f"changed {pluralize(rest, 'more risk')}") if rest else named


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
