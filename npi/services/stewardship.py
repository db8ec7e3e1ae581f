"""Who answers for a criterion, and may ask for exceptions to it."""

from npi.gating.requests import second_people, stewards
from npi.model.acts import Entry, WaiverRequested, WithdrawalRequested
from npi.model.criteria import Criterion
from npi.model.diagnostics import Refused
from npi.services.access import Forbidden
from npi.services.records import Records


def require_steward(records: Records, criterion: Criterion, action: str) -> None:
    people = dict.fromkeys(filter(None, (*stewards(records.program, {criterion.axis}), criterion.owner)))
    if records.context.caller.name not in people:
        raise Forbidden(
            f"Only a TPM, a signer, or an owner of the criterion or its axis may {action}. "
            f"That is {', '.join(people) or 'nobody'}."
        )


def ask_second_person(records: Records, act: WaiverRequested | WithdrawalRequested) -> Entry:
    name = records.context.caller.actor.name
    if not second_people(records.program, act, name):
        raise Refused(
            f"This needs a second person, and nobody but {name} may confirm it. Have someone else ask for it."
        )
    return records.record(act)
