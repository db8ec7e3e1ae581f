"""Closing a gate, and opening it again."""

from npi.gating.gates.gates import exits_of, unfinished_through
from npi.model.diagnostics import Refused
from npi.model.ledger.events import Entry, Exited, Reopened
from npi.services.admin.audit import first_evidence_fault, first_fault
from npi.services.auth.permissions import require_tpm
from npi.services.plans.revisions import check_schedulable
from npi.services.state.context import Context
from npi.services.state.revision_cache import revisions_since_checkpoint
from npi.services.state.transaction import LedgerIntegrityError, read_program, write_program
from npi.services.text_validation import optional_text, required_text
from npi.store.results.batches import batch_hash

MAX_RESULTS_VERIFIED = 5_000_000
"""With more, an exit checks only the chain of batches, and `npi audit` the results."""


def exit_gate(context: Context, program_id: str, phase_id: str, reason: str = "") -> Entry:
    with read_program(context, program_id) as tx:  # reading every result is too slow to do under the lock
        require_tpm(context.caller, tx.program, "record an exit")
        if fault := first_evidence_fault(tx, MAX_RESULTS_VERIFIED):
            raise LedgerIntegrityError(program_id, fault.text)
    with write_program(context, program_id) as tx:
        program = tx.program
        require_tpm(context.caller, program, "record an exit")
        gate = tx.evaluation().gate(program.phase(phase_id).id)
        if gate.state == "exited":
            raise Refused(f"{gate.phase.name} has already exited.")
        if gate.state != "ready":
            raise Refused(
                f"{gate.phase.name} is not ready:" + "".join(f"\n  {b.text}" for b in gate.blockers)
            )
        if fault := first_fault(tx, since=revisions_since_checkpoint(tx.entries, tx.revised)[0].revision):
            raise LedgerIntegrityError(program_id, fault.text)
        carried = unfinished_through(program, gate.phase)
        newest = tx.watermark.evidence
        return tx.record(
            Exited(
                phase=gate.phase.id,
                carried_over=carried,
                reason=optional_text(reason),
                evidence=newest,
                evidence_hash=batch_hash(tx.session, program_id, newest),
            )
        )


def reopen(context: Context, program_id: str, phase_id: str, reason: str) -> Entry:
    """Its approvals go stale, so it closes again only as it did the first time."""
    with write_program(context, program_id) as tx:
        program = tx.program
        require_tpm(context.caller, program, "reopen a gate")
        phase, exits = program.phase(phase_id), exits_of(program, tx.entries)
        if phase.id not in exits:
            raise Refused(f"{phase.name} has not exited.")
        if (last := [each for each in program.phases if each.id in exits][-1]) != phase:
            raise Refused(f"Gates close in order, so reopen {last.name} first.")
        entry = tx.record(Reopened(phase=phase.id, reason=required_text(reason)))
        check_schedulable(program, tx.entries)
        return entry
