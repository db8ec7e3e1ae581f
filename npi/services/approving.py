"""A product group's approval, and its conditions."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from datetime import date

from npi.gating.approvals import differences, requirements_at, seen_by
from npi.gating.conditions import takes_conditions
from npi.model.acts import Approved, ConditionSet, Entry, Seen
from npi.model.diagnostics import Diagnostic, InputError, Refused
from npi.model.marks import Marks, not_a_token
from npi.model.program import Phase, ProductGroup
from npi.services.context import Context
from npi.services.deciders import open_signoff
from npi.services.records import Records, changing
from npi.services.repeats import record_once, repeat_of
from npi.services.statements import not_past, optional, stated

MOST_CONDITIONS = 100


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
    with changing(context, program_id) as records:
        gate, signoff, signer = open_signoff(records, phase_id, group_id, "approve")
        phase, group = gate.phase, signoff.group
        attached = _conditions(records, phase, group, signer, conditions)
        if signoff.state == "vetoed":
            raise Refused(f"{group.title} has an open veto on {phase.name}. Lift it first.")
        present = seen_by(records.judge(), phase.id, group.id)
        if seen is not None:
            _require_unchanged(records, Marks.of_token(seen), phase, group, present)
        _require_satisfied(records, phase, present)
        approval = Approved(
            phase=phase.id,
            group=group.id,
            acting_for=signer,
            reason=optional(reason),
            seen=present,
            requirements=requirements_at(records.program, phase.id, group.id),
        )
        still_open = [records.entries[c.number - 1] for c in records.standing().conditions if not c.closed]
        # With a new condition it is a new decision, and not a retry of the one that stands.
        adds_nothing = all(repeat_of(records, condition, still_open) for condition in attached)
        in_force = [signoff.decision] if signoff.state == "approved" and adds_nothing else []
        entry = record_once(records, approval, in_force)
        for condition in attached:
            record_once(records, condition, still_open)
        return entry


def _require_unchanged(
    records: Records, shown: Marks, phase: Phase, group: ProductGroup, present: Mapping[str, Seen]
) -> None:
    if shown.entries > len(records.entries) or shown.evidence > records.marks.evidence:
        raise not_a_token()
    then = copy(records)
    then.rewind(shown)
    changes = list(differences(seen_by(then.judge(), phase.id, group.id), present))
    asked_then, asked_now = (requirements_at(each.program, phase.id, group.id) for each in (then, records))
    if asked_then != asked_now:
        changes.append("the group's workloads or pass bars changed")
    if changes:
        raise Refused(f"{phase.name} has changed since you saw it: {'; '.join(changes)}. Look again first.")


def _require_satisfied(records: Records, phase: Phase, present: Mapping[str, Seen]) -> None:
    verdicts = {name: records.standing().verdicts[name] for name in present}
    if unmet := [f"\n  {name} is {v.state}: {v.summary}" for name, v in verdicts.items() if not v.satisfied]:
        raise Refused(f"{phase.name} cannot be approved yet:{''.join(unmet)}")


def _conditions(
    records: Records,
    phase: Phase,
    group: ProductGroup,
    signer: str | None,
    conditions: Sequence[NewCondition],
) -> list[ConditionSet]:
    if len(conditions) > MOST_CONDITIONS:
        remedy = "Veto the gate instead."
        raise InputError(
            Diagnostic("too-many", f"An approval takes at most {MOST_CONDITIONS} conditions", remedy)
        )
    if conditions and not takes_conditions(records.program, phase):
        raise Refused(
            f"{phase.name} is the last sign-off gate, so it takes no conditions. Approve it or veto it."
        )
    return [
        ConditionSet(
            phase=phase.id,
            group=group.id,
            acting_for=signer,
            text=stated(each.text, "condition"),
            owner=stated(each.owner, "condition's owner"),
            due=not_past(each.due, records.today, "due date"),
        )
        for each in conditions
    ]
