"""Saying how long a rework or a veto still takes, or which tasks fix it."""

from collections.abc import Sequence

from npi.model.diagnostics import Diagnostic, InputError, NotFound, Refused
from npi.model.formatting import truncated_list
from npi.model.ledger.events import Entry, Restated, events_of
from npi.model.nodes.bug import dating_bugs
from npi.model.plan.duration import Duration
from npi.model.plan.graph_ids import criterion_node, veto_node
from npi.schedule.network.ordering import CycleError
from npi.services.decisions.permissions import open_signoff, require_criterion_owner
from npi.services.plans.revisions import check_schedulable
from npi.services.state.context import Context
from npi.services.state.idempotency import record_once
from npi.services.state.transaction import ProgramTransaction, write_program
from npi.services.text_validation import optional_text


def restate(
    context: Context,
    program_id: str,
    node: str,
    left: Duration | None = None,
    tasks: Sequence[str] = (),
    reason: str = "",
) -> Entry:
    """`node` is a failed criterion's id, or `veto:GROUP:PHASE`. It replaces what was said before."""
    with write_program(context, program_id) as tx:
        subject = _veto(tx, node) if node.startswith("veto:") else _rework(tx, node)
        if bool(left and left.amount) == bool(tasks):
            message = "Give either a time left above zero, or the tasks that fix it"
            raise InputError(Diagnostic("bad-value", message, "The two are never added."))
        known = {task.id: None for task in tx.program.tasks if task.active}
        if (unknown := next((name for name in tasks if name not in known), None)) is not None:
            raise NotFound("task", unknown, known)
        terms = {"left": None if tasks else left, "tasks": tuple(dict.fromkeys(tasks))}
        event = subject.model_copy(update={**terms, "reason": optional_text(reason)})
        if tasks:
            _refuse_cycles(tx, event)
        last = [entry for entry, each in events_of(tx.entries[-1:], Restated) if each.node == event.node]
        today = (entry for entry in last if entry.time.astimezone(tx.program.zone).date() == tx.today)
        return record_once(tx, event, today)


def _veto(tx: ProgramTransaction, node: str) -> Restated:
    group, _, phase = node.removeprefix("veto:").partition(":")
    if not phase:
        message = f'"{node}" does not name a veto'
        raise InputError(Diagnostic("bad-value", message, f"Write {veto_node('GROUP', 'PHASE')}."))
    gate, signoff, _ = open_signoff(tx, phase, group, "restate its veto")
    if signoff.state != "vetoed":
        raise Refused(f"{signoff.group.title} has no open veto on {gate.phase.name}.")
    return Restated(phase=gate.phase.id, group=signoff.group.id)


def _rework(tx: ProgramTransaction, node: str) -> Restated:
    criterion = tx.program.criterion(node.removeprefix(criterion_node("")))
    require_criterion_owner(tx, criterion, "restate its rework")
    evaluation = tx.evaluation()
    if (gate := evaluation.gate(criterion.phase)).state == "exited":
        raise Refused(f"{gate.phase.name} has already exited. A TPM may reopen it.")
    if not (verdict := evaluation.verdicts[criterion.id]).needs_rework:
        raise Refused(f'"{criterion.id}" is {verdict.state}, so it has no rework.')
    if bugs := [bug.id for bug in dating_bugs(verdict)]:
        raise Refused(
            f'The fix date of {truncated_list(bugs)} sets when "{criterion.id}" clears. Change that.'
        )
    return Restated(phase=criterion.phase, criterion=criterion.id)


def _refuse_cycles(tx: ProgramTransaction, event: Restated) -> None:
    trial = tx.entries[-1].model_copy(update={"event": event, "number": len(tx.entries) + 1})
    try:
        check_schedulable(tx.program, [*tx.entries, trial])
    except CycleError as error:
        cycle = error.members[0]
        task = cycle[cycle.index(event.node) - 1]
        raise Refused(f'"{task}" waits for this to clear, so it cannot be the fix.') from None
