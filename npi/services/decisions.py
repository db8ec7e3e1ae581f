"""Approving, vetoing, lifting and exiting."""

from npi.gating.approvals import seen_by
from npi.gating.gates import Gate
from npi.model.acts import Approved, Entry, Exited, Lifted, Vetoed
from npi.model.diagnostics import Diagnostic, InputError, Refused
from npi.model.duration import Duration
from npi.model.program import ProductGroup
from npi.readiness.graph import unfinished_tasks
from npi.services.access import require_signer, require_tpm
from npi.services.context import Context
from npi.services.records import Records, changing


def approve(context: Context, program_id: str, phase_id: str, group_id: str, reason: str = "") -> Entry:
    with changing(context, program_id) as records:
        gate, group = _asked(records, phase_id, group_id, "approve")
        if gate.signoff(group.id).state == "vetoed":
            raise Refused(f"{group.title} has an open veto on {gate.phase.name}. Lift it first.")
        seen = seen_by(records.program, records.standing(), gate.phase.id, group.id, records.moment)
        if unmet := [
            f"{name} is {each.state}" for name, each in seen.items() if each.state not in ("met", "waived")
        ]:
            raise Refused(f"{gate.phase.name} cannot be approved yet: {'; '.join(unmet)}.")
        return records.record(Approved(phase=gate.phase.id, group=group.id, seen=seen, reason=reason))


def veto(
    context: Context,
    program_id: str,
    phase_id: str,
    group_id: str,
    reason: str,
    estimate: Duration | None = None,
) -> Entry:
    with changing(context, program_id) as records:
        gate, group = _asked(records, phase_id, group_id, "veto")
        return records.record(
            Vetoed(phase=gate.phase.id, group=group.id, reason=_stated(reason), estimate=estimate)
        )


def lift(context: Context, program_id: str, phase_id: str, group_id: str, reason: str) -> Entry:
    with changing(context, program_id) as records:
        gate, group = _asked(records, phase_id, group_id, "lift its veto")
        if gate.signoff(group.id).state != "vetoed":
            raise Refused(f"{group.title} has no open veto on {gate.phase.name}.")
        return records.record(Lifted(phase=gate.phase.id, group=group.id, reason=_stated(reason)))


def exit_gate(context: Context, program_id: str, phase_id: str, reason: str = "") -> Entry:
    with changing(context, program_id) as records:
        program = records.program
        gate = records.standing().gate(program.phase(phase_id).id)
        require_tpm(context.caller, program, "record an exit")
        if gate.state == "exited":
            raise Refused(f"{gate.phase.name} has already exited.")
        if gate.state != "ready":
            raise Refused(
                f"{gate.phase.name} is not ready:" + "".join(f"\n  {b.text}" for b in gate.blockers)
            )
        unfinished = unfinished_tasks(program) - {task.parent for task in program.tasks}
        carried = tuple(
            task.id for task in program.tasks if task.phase == gate.phase.id and task.id in unfinished
        )
        return records.record(Exited(phase=gate.phase.id, carried_over=carried, reason=reason))


def _asked(records: Records, phase_id: str, group_id: str, action: str) -> tuple[Gate, ProductGroup]:
    phase, group = records.program.phase(phase_id), records.program.group(group_id)
    require_signer(records.context.caller, group, action)
    gate = records.standing().gate(phase.id)
    if gate.state == "exited":
        raise Refused(f"{phase.name} has already exited.")
    if not phase.signoff:
        raise Refused(f"{phase.name} does not ask for sign-off.")
    return gate, group


def _stated(reason: str) -> str:
    if not reason.strip():
        raise InputError(Diagnostic("no-reason", "The reason is empty", "Say why."))
    return reason.strip()
