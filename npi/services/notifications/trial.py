"""Trying out the operator's file."""

import uuid
from dataclasses import dataclass

from npi.gating.requests import stewards
from npi.model.notices import Message, Notice
from npi.services.access import require_operator
from npi.services.context import Context
from npi.services.notifications.channels import Channels
from npi.services.notifications.failures import NotDelivered
from npi.services.notifications.recipients import address_of, addressed
from npi.services.notifications.sending import deliver
from npi.services.records import viewing
from npi.store.outbox import Letter
from npi.store.programs import program_ids

_TEST = Message(subject="A test", text="This program's notifications reach you.", page="overview")


@dataclass(frozen=True)
class Trial:
    reached: list[str]
    faults: list[str]
    warnings: list[str]
    """Of what may be a slip in the file, and would keep news from someone."""


def send_test(context: Context, channels: Channels, program_id: str) -> Trial:
    """To the program's webhooks and TPMs. It skips the outbox, where it could wait behind an old failure."""
    require_operator(context.caller, "send notifications")
    with viewing(context, program_id) as records:
        message, recipients = addressed(records, channels, Notice(_TEST, frozenset(records.program.tpms)))
        warnings = _unknown_programs(channels, program_ids(records.session))
        unaddressed = [name for name in stewards(records.program) if not address_of(records, channels, name)]
    if channels.mail and unaddressed:
        warnings.append(f"No mail goes to {', '.join(unaddressed)}. List them under mail.addresses.")
    trial = Trial([], [], warnings)
    for channel, name in recipients:
        try:
            letter = Letter(uuid.uuid4().hex, program_id, channel, name, message, context.clock())
            deliver(context, channels, letter)
            trial.reached.append(f"{name} ({channel})")
        except NotDelivered as failure:
            trial.faults.append(f"The test did not reach {name} ({channel}): {failure}.")
    return trial


def _unknown_programs(channels: Channels, stored: list[str]) -> list[str]:
    return [
        f'The webhook {name} lists "{listed}", which is not a stored program.'
        for name, webhook in channels.webhooks.items()
        for listed in webhook.programs
        if listed not in stored
    ]
