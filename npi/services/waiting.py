"""What waits for the caller."""

from npi.gating.todos import Desk, Todo
from npi.model.diagnostics import NotFound
from npi.services.access import people_of
from npi.services.context import Caller, Context
from npi.services.status import Status, shared_status


def waiting_for(context: Context, program_id: str, now: Status | None = None) -> list[Todo]:
    """A page passes the status that it shows, or results that keep arriving would be judged twice."""
    desk = _desk(context.caller, now or shared_status(context, program_id))
    todos = list(desk.todos())
    typed = context.caller.operator and desk.person  # with --as, and so perhaps misspelt
    if typed and not (todos or desk.administrator):
        known = people_of(desk.program).union(each.terms.delegate for each in desk.standing.delegations)
        if desk.person not in known:
            raise NotFound(f"person in {program_id} called", desk.person, sorted(known))
    return todos


def groups_of(context: Context, program_id: str, phase_id: str, now: Status | None = None) -> list[str]:
    """The groups that the caller may decide for at that gate, as a signer or a delegate."""
    desk = _desk(context.caller, now or shared_status(context, program_id))
    return desk.groups(desk.program.phase(phase_id).id)


def _desk(caller: Caller, now: Status) -> Desk:
    program, standing = now.assessment.program, now.assessment.standing
    return Desk(program, standing, now.today, caller.name or "", caller.administrator)
