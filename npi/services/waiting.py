"""What waits for the caller."""

from npi.gating.delegations import groups_decided_by
from npi.gating.todos import Desk, Todo
from npi.model.diagnostics import NotFound
from npi.services.access import people_of
from npi.services.context import Context
from npi.services.status import shared_status


def waiting_for(context: Context, program_id: str) -> list[Todo]:
    desk = _desk(context, program_id)
    todos = list(desk.todos())
    typed = context.caller.operator and desk.person  # with --as, and so perhaps misspelt
    if typed and not (todos or desk.administrator):
        known = people_of(desk.program).union(each.terms.delegate for each in desk.standing.delegations)
        if desk.person not in known:
            raise NotFound(f"person in {program_id} called", desk.person, sorted(known))
    return todos


def groups_of(context: Context, program_id: str, phase_id: str) -> list[str]:
    """The groups that the caller may decide for at that gate, as a signer or a delegate."""
    now, name = shared_status(context, program_id), context.caller.name or ""
    program, standing = now.assessment.program, now.assessment.standing
    return groups_decided_by(program, standing.delegations, name, program.phase(phase_id).id, now.today)


def _desk(context: Context, program_id: str) -> Desk:
    now, caller = shared_status(context, program_id), context.caller
    program, standing = now.assessment.program, now.assessment.standing
    return Desk(program, standing, now.today, caller.name or "", caller.administrator)
