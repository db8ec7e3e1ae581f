"""Trying out the operator's file."""

import uuid
from dataclasses import dataclass

from npi.gating.signoff.requests import responsible_people
from npi.model.notifications import Message, Notice
from npi.services.auth.permissions import require_operator
from npi.services.notifications.channels import Channels
from npi.services.notifications.failures import NotDelivered
from npi.services.notifications.recipients import address_of, addressed
from npi.services.notifications.sending import deliver
from npi.services.state.context import Context
from npi.services.state.transaction import read_program
from npi.store.outbox import OutboxMessage
from npi.store.programs import program_ids

_TEST = Message(subject="A test", text="This program's notifications reach you.", page="overview")


@dataclass(frozen=True)
class SendTestResult:
    reached: list[str]
    faults: list[str]
    warnings: list[str]
    """Of what may be a slip in the file, and would keep news from someone."""


def send_test(context: Context, channels: Channels, program_id: str) -> SendTestResult:
    """To the program's webhooks and TPMs. It skips the outbox, where it could wait behind an old failure."""
    require_operator(context.caller, "send notifications")
    with read_program(context, program_id) as tx:
        message, recipients = addressed(tx, channels, Notice(_TEST, frozenset(tx.program.tpms)))
        warnings = _unknown_programs(channels, program_ids(tx.session))
        unaddressed = [name for name in responsible_people(tx.program) if not address_of(tx, channels, name)]
    if channels.mail and unaddressed:
        warnings.append(f"No mail goes to {', '.join(unaddressed)}. List them under mail.addresses.")
    trial = SendTestResult([], [], warnings)
    for channel, name in recipients:
        try:
            queued = OutboxMessage(uuid.uuid4().hex, program_id, channel, name, message, context.clock())
            deliver(context, channels, queued)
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
