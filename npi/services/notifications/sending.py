"""Sends the messages in the outbox, and test messages. No transaction is open during a send."""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from urllib.parse import urlencode

from npi.config import Settings
from npi.gating.signoff.requests import responsible_people
from npi.model.notifications import Message, Notice
from npi.services.auth.permissions import require_operator
from npi.services.notifications import transports
from npi.services.notifications.channels import Channels
from npi.services.notifications.recipients import address_of, addressed
from npi.services.notifications.transports import NotDelivered
from npi.services.state.context import Context
from npi.services.state.transaction import LedgerIntegrityError, read_program
from npi.store import outbox
from npi.store.outbox import OutboxMessage
from npi.store.programs import program_ids

CLAIM = timedelta(minutes=10)
FIRST_WAIT, MAX_WAIT = timedelta(minutes=1), timedelta(hours=1)
GIVE_UP_AFTER = timedelta(days=3)
KEEP_GIVEN_UP = timedelta(days=30)

_TEST = Message(subject="A test", text="This program's notifications reach you.", page="overview")


def send_due(context: Context, channels: Channels) -> list[OutboxMessage]:
    """Tries each due message once. Those that failed come back with their `error`."""
    require_operator(context.caller, "send notifications")
    return [_attempt(context, channels, queued) for queued in _claims(context, context.clock())]


def unsent(context: Context) -> list[OutboxMessage]:
    require_operator(context.caller, "see the outbox")
    with context.store.reading() as session:
        return outbox.read_messages(session)


def _claims(context: Context, due_by: datetime) -> Iterator[OutboxMessage]:
    """Claims each due message just before it is sent, so that no other process sends it."""
    while any_due(context, due_by):
        with context.store.writing() as session:
            outbox.remove_given_up(session, due_by - KEEP_GIVEN_UP)
            queued = outbox.claim_message(session, due_by, context.clock() + CLAIM)
        if queued:
            yield queued


def any_due(context: Context, due_by: datetime) -> bool:
    """Checks without the write lock, since usually nothing is due."""
    with context.store.reading() as session:
        return outbox.next_message(session, due_by) is not None


def _attempt(context: Context, channels: Channels, queued: OutboxMessage) -> OutboxMessage:
    try:
        deliver(context, channels, queued)
    except NotDelivered as failure:
        due = _next_attempt(queued, failure, context.clock())
        failed = replace(queued, due=due, attempts=queued.attempts + 1, error=str(failure))
        with context.store.writing() as session:
            outbox.postpone_message(session, queued.id, due, failed.attempts, failed.error)
        return failed
    with context.store.writing() as session:
        outbox.remove_message(session, queued.id)
    return replace(queued, error="")


def _next_attempt(queued: OutboxMessage, failure: NotDelivered, now: datetime) -> datetime | None:
    if failure.final or now - queued.created >= GIVE_UP_AFTER:
        return None
    backed_off: timedelta = FIRST_WAIT * 2 ** min(queued.attempts, 10)
    return now + min(max(backed_off, failure.wait), MAX_WAIT)


def deliver(context: Context, channels: Channels, queued: OutboxMessage) -> None:
    if queued.channel == "webhook":
        if hook := channels.webhooks_of(queued.program_id).get(queued.recipient):
            return transports.post_webhook(hook, queued.message, _link(queued))
    elif channels.mail:
        address, reply_to = _addresses(context, channels, queued)
        if address:
            return transports.send_mail(channels.mail, address, queued, _link(queued), reply_to)
    raise NotDelivered("The recipient no longer gets this program's news", final=True)


def _addresses(context: Context, channels: Channels, queued: OutboxMessage) -> tuple[str | None, str | None]:
    """The recipient's, and the author's."""
    author, access = queued.message.author, queued.message.access
    try:
        with read_program(context, queued.program_id) as tx:
            return address_of(tx, channels, queued.recipient, access), author and address_of(
                tx, channels, author
            )
    except LedgerIntegrityError:
        raise NotDelivered("The program's records are damaged, so its roles are not known") from None


def _link(queued: OutboxMessage) -> str | None:
    phase = queued.message.phase
    query = urlencode({"program": queued.program_id} | ({"gate": phase} if phase else {}))
    # To someone with no role the program does not exist, so their link cannot name it.
    query = f"?{query}" if queued.message.access == "program" else ""
    return f"{site}/{queued.message.page}{query}" if (site := Settings().public_url) else None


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
