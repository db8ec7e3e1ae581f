"""What waits for the caller."""

from npi.gating.delegations import groups_decided_by
from npi.gating.todos import Desk, Todo
from npi.services.context import Context
from npi.services.records import Records, viewing

__all__ = ["Todo", "groups_of", "waiting_for"]


def waiting_for(context: Context, program_id: str) -> list[Todo]:
    with viewing(context, program_id) as records:
        return list(_desk(records).todos())


def groups_of(context: Context, program_id: str, phase_id: str) -> list[str]:
    """The groups that the caller may decide for at that gate, as a signer or a delegate."""
    with viewing(context, program_id) as records:
        program, name = records.program, context.caller.name or ""
        return groups_decided_by(
            program, records.delegations, name, program.phase(phase_id).id, records.today
        )


def _desk(records: Records) -> Desk:
    caller = records.context.caller
    return Desk(records.program, records.standing(), records.today, caller.name or "", caller.administrator)
