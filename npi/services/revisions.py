"""Storing a program, and each later version of it. Every edit and import ends here."""

from dataclasses import dataclass

from npi.gating.standing import unjudged
from npi.model.acts import Revised
from npi.model.diagnostics import Refused, raise_errors
from npi.model.program import Program
from npi.model.references import reference_faults
from npi.readiness.assessment import assess
from npi.services.access import require_creator
from npi.services.context import Context
from npi.services.records import Records
from npi.store.programs import add_program, add_revision, digest_of, document_of, lock_program


@dataclass(frozen=True)
class Revision:
    number: int
    """The revision that is now current."""
    changed: bool = True
    waiting: tuple[str, ...] = ()
    """If the change is only proposed: what must be confirmed, and by whom."""


def create_program(context: Context, program: Program, reason: str = "") -> Revision:
    require_creator(context.caller, program)
    _check(program)
    with context.store.writing() as session:
        if lock_program(session, program.id):
            raise Refused(f'The id "{program.id}" is taken. Choose another.')
        add_program(session, program.id)
        return _store(Records(context, session, program.id, []), program, 1, reason)


def revise(records: Records, program: Program, reason: str = "") -> Revision:
    """Inside `changing`, once the caller's role has been checked."""
    if digest_of(document_of(program)) == records.revised.digest:
        return Revision(records.revised.revision, changed=False)
    _check(program)
    for gate in records.standing().gates:
        for signoff in gate.signoffs:
            asked = (g.id for p in program.phases if p.id == gate.phase.id for g in program.groups_asked(p))
            if signoff.state == "vetoed" and signoff.group.id not in asked:
                raise Refused(f"This would drop the open {gate.phase.name} veto by {signoff.group.title}.")
    return _store(records, program, records.revised.revision + 1, reason)


def _check(program: Program) -> None:
    raise_errors(fault.diagnostic for fault in reference_faults(program))
    assess(program, unjudged(program), None)


def _store(records: Records, program: Program, number: int, reason: str) -> Revision:
    document = document_of(program)
    add_revision(records.session, program.id, number, document)
    records.record(Revised(revision=number, digest=digest_of(document), build=program.build, reason=reason))
    return Revision(number)
