"""Closing a condition."""

from npi.model.acts import ConditionClosed, Entry
from npi.model.diagnostics import NotFound, Refused
from npi.services.context import Context
from npi.services.deciders import acting_for
from npi.services.records import changing
from npi.services.statements import stated


def close_condition(context: Context, program_id: str, number: int, reason: str) -> Entry:
    with changing(context, program_id) as records:
        standing = records.standing()
        condition = next((each for each in standing.conditions if each.number == number), None)
        if condition is None:
            raise NotFound(
                "condition", str(number), [str(c.number) for c in standing.conditions if not c.closed]
            )
        terms = condition.terms
        blocked = (gate.phase.id for gate in standing.gates if condition in gate.conditions)
        signer = acting_for(
            records, records.program.group(terms.group), "close its condition", terms.phase, *blocked
        )
        if condition.closed:
            raise Refused(f"Condition {number} was closed in entry {condition.closed.number}.")
        return records.record(
            ConditionClosed(
                phase=terms.phase,
                group=terms.group,
                acting_for=signer,
                condition=number,
                text=terms.text,
                reason=stated(reason),
            )
        )
