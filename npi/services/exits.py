"""Closing a gate, and opening it again."""

from npi.gating.gates import exits_of
from npi.model.acts import Entry, Exited, Reopened
from npi.model.diagnostics import Refused
from npi.model.program import Phase, Program
from npi.readiness.graph import unfinished_tasks
from npi.services.access import require_tpm
from npi.services.audit import first_fault
from npi.services.context import Context
from npi.services.records import Damaged, changing
from npi.services.revisions import check_schedulable
from npi.services.statements import optional, stated


def exit_gate(context: Context, program_id: str, phase_id: str, reason: str = "") -> Entry:
    with changing(context, program_id) as records:
        program = records.program
        require_tpm(context.caller, program, "record an exit")
        gate = records.standing().gate(program.phase(phase_id).id)
        if gate.state == "exited":
            raise Refused(f"{gate.phase.name} has already exited.")
        if gate.state != "ready":
            raise Refused(
                f"{gate.phase.name} is not ready:" + "".join(f"\n  {b.text}" for b in gate.blockers)
            )
        if fault := first_fault(records, since=records.revised.revision):
            raise Damaged(program_id, fault.text)
        carried = unfinished_through(program, gate.phase)
        return records.record(Exited(phase=gate.phase.id, carried_over=carried, reason=optional(reason)))


def unfinished_through(program: Program, phase: Phase) -> tuple[str, ...]:
    """What its exit would carry over: the phase's own tasks, and those that were carried into it."""
    phases = {each.id for each in program.phases[: program.phases.index(phase) + 1]}
    unfinished = unfinished_tasks(program) - {task.parent for task in program.tasks if task.active}
    return tuple(task.id for task in program.tasks if task.phase in phases and task.id in unfinished)


def reopen(context: Context, program_id: str, phase_id: str, reason: str) -> Entry:
    """Its approvals go stale, so it closes again only as it did the first time."""
    with changing(context, program_id) as records:
        program = records.program
        require_tpm(context.caller, program, "reopen a gate")
        phase, exits = program.phase(phase_id), exits_of(program, records.entries)
        if phase.id not in exits:
            raise Refused(f"{phase.name} has not exited.")
        if (last := [each for each in program.phases if each.id in exits][-1]) != phase:
            raise Refused(f"Gates close in order, so reopen {last.name} first.")
        entry = records.record(Reopened(phase=phase.id, reason=stated(reason)))
        check_schedulable(program, records.entries)
        return entry
