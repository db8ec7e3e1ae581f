"""What waits for the caller."""

from npi.gating.gates.inbox import Inbox, Todo
from npi.model.diagnostics import NotFound
from npi.readiness.outlook import overdue_todos
from npi.services.auth.permissions import Audience
from npi.services.state.context import Caller, Context
from npi.services.state.snapshots import ProgramSnapshot, current_snapshot


def waiting_for(context: Context, program_id: str, now: ProgramSnapshot | None = None) -> list[Todo]:
    """A page passes the status that it shows, or results that keep arriving would be judged twice."""
    now = now or current_snapshot(context, program_id)
    desk = _inbox(context.caller, now)
    todos = [*desk.todos(), *overdue_todos(now.assessment, desk.person)]
    typed = context.caller.operator and desk.person  # with --as, and so perhaps misspelt
    if typed and not (todos or desk.administrator):
        delegates = tuple(each.terms.delegate for each in desk.evaluation.delegations)
        known = Audience(desk.program, delegates, now.entries).people
        if desk.person not in known:
            raise NotFound(f"person in {program_id} called", desk.person, sorted(known))
    return todos


def groups_of(
    context: Context, program_id: str, phase_id: str, now: ProgramSnapshot | None = None
) -> list[str]:
    """The groups that the caller may decide for at that gate, as a signer or a delegate."""
    desk = _inbox(context.caller, now or current_snapshot(context, program_id))
    return desk.groups(desk.program.phase(phase_id).id)


def _inbox(caller: Caller, now: ProgramSnapshot) -> Inbox:
    program, evaluation = now.assessment.program, now.assessment.evaluation
    return Inbox(program, evaluation, now.today, caller.name or "", caller.administrator)
