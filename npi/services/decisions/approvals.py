"""A product group's approval, and setting and closing its conditions."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from datetime import date

from npi.gating.signoff.approvals import differences, requirements_at, seen_by
from npi.gating.signoff.conditions import takes_conditions
from npi.model.diagnostics import Diagnostic, InputError, NotFound, Refused
from npi.model.ledger.events import Approved, ConditionClosed, ConditionSet, Entry, Seen
from npi.model.ledger.watermark import Watermark, not_a_token
from npi.model.program.program import Phase, ProductGroup
from npi.services.decisions.permissions import acting_for, open_signoff
from npi.services.state.context import Context
from npi.services.state.idempotency import record_once, repeat_of
from npi.services.state.transaction import ProgramTransaction, write_program
from npi.services.text_validation import not_past, optional_text, required_text

MAX_CONDITIONS = 100


@dataclass(frozen=True)
class NewCondition:
    text: str
    owner: str
    due: date


def approve(
    context: Context,
    program_id: str,
    phase_id: str,
    group_id: str,
    reason: str = "",
    *,
    seen: str | None = None,
    conditions: Sequence[NewCondition] = (),
) -> Entry:
    """`seen` is the token of the status that the signer was shown."""
    with write_program(context, program_id) as tx:
        gate, signoff, signer = open_signoff(tx, phase_id, group_id, "approve")
        phase, group = gate.phase, signoff.group
        attached = _conditions(tx, phase, group, signer, conditions)
        if signoff.state == "vetoed":
            raise Refused(f"{group.title} has an open veto on {phase.name}. Lift it first.")
        present = seen_by(tx.evaluator(), phase.id, group.id)
        if seen is not None:
            _require_unchanged(tx, Watermark.of_token(seen), phase, group, present)
        _require_satisfied(tx, phase, present)
        approval = Approved(
            phase=phase.id,
            group=group.id,
            acting_for=signer,
            reason=optional_text(reason),
            seen=present,
            requirements=requirements_at(tx.program, phase.id, group.id),
        )
        still_open = [tx.entries[c.number - 1] for c in tx.evaluation().conditions if not c.closed]
        # With a new condition it is a new decision, and not a retry of the one that stands.
        adds_nothing = all(repeat_of(tx, condition, still_open) for condition in attached)
        stands = tx.evaluation().gate(phase.id).signoff(group.id).state == "approved"
        in_force = [signoff.decision] if stands and adds_nothing else []
        entry = record_once(tx, approval, in_force)
        for condition in attached:
            record_once(tx, condition, still_open)
        return entry


def _require_unchanged(
    tx: ProgramTransaction, shown: Watermark, phase: Phase, group: ProductGroup, present: Mapping[str, Seen]
) -> None:
    if shown.entries > len(tx.entries) or shown.evidence > tx.watermark.evidence:
        raise not_a_token()
    then = copy(tx)
    then.rewind(shown)
    changes = list(differences(seen_by(then.evaluator(), phase.id, group.id), present))
    asked_then, asked_now = (requirements_at(each.program, phase.id, group.id) for each in (then, tx))
    if asked_then != asked_now:
        changes.append("the group's workloads or pass bars changed")
    if changes:
        raise Refused(f"{phase.name} has changed since you saw it: {'; '.join(changes)}. Look again first.")


def _require_satisfied(tx: ProgramTransaction, phase: Phase, present: Mapping[str, Seen]) -> None:
    verdicts = {name: tx.evaluation().verdicts[name] for name in present}
    if unmet := [f"\n  {name} is {v.state}: {v.summary}" for name, v in verdicts.items() if not v.satisfied]:
        raise Refused(f"{phase.name} cannot be approved yet:{''.join(unmet)}")


def _conditions(
    tx: ProgramTransaction,
    phase: Phase,
    group: ProductGroup,
    signer: str | None,
    conditions: Sequence[NewCondition],
) -> list[ConditionSet]:
    if len(conditions) > MAX_CONDITIONS:
        remedy = "Veto the gate instead."
        raise InputError(
            Diagnostic("too-many", f"An approval takes at most {MAX_CONDITIONS} conditions", remedy)
        )
    if conditions and not takes_conditions(tx.program, phase):
        raise Refused(
            f"{phase.name} is the last sign-off gate, so it takes no conditions. Approve it or veto it."
        )
    return [
        ConditionSet(
            phase=phase.id,
            group=group.id,
            acting_for=signer,
            text=required_text(each.text, "condition"),
            owner=required_text(each.owner, "condition's owner"),
            due=not_past(each.due, tx.today, "due date"),
        )
        for each in conditions
    ]


def close_condition(context: Context, program_id: str, number: int, reason: str) -> Entry:
    with write_program(context, program_id) as tx:
        evaluation = tx.evaluation()
        condition = next((each for each in evaluation.conditions if each.number == number), None)
        if condition is None:
            raise NotFound(
                "condition", str(number), [str(c.number) for c in evaluation.conditions if not c.closed]
            )
        terms = condition.terms
        blocked = (gate.phase.id for gate in evaluation.gates if condition in gate.conditions)
        signer = acting_for(tx, tx.program.group(terms.group), "close its condition", terms.phase, *blocked)
        if condition.closed:
            raise Refused(f"Condition {number} was closed in entry {condition.closed.number}.")
        return tx.record(
            ConditionClosed(
                phase=terms.phase,
                group=terms.group,
                acting_for=signer,
                condition=number,
                text=terms.text,
                reason=required_text(reason),
            )
        )
