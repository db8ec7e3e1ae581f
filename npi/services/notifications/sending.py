"""Sends the messages in the outbox. No transaction is open during a send."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from urllib.parse import urlencode

from npi.config import Settings
from npi.services.auth.permissions import require_operator
from npi.services.notifications import mail, webhook
from npi.services.notifications.channels import Channels
from npi.services.notifications.failures import NotDelivered
from npi.services.notifications.recipients import address_of
from npi.services.state.context import Context
from npi.services.state.transaction import LedgerIntegrityError, read_program
from npi.store import outbox
from npi.store.outbox import OutboxMessage

CLAIM = timedelta(minutes=10)
FIRST_WAIT, MAX_WAIT = timedelta(minutes=1), timedelta(hours=1)
GIVE_UP_AFTER = timedelta(days=3)
KEEP_GIVEN_UP = timedelta(days=30)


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
    while _any_due(context, due_by):
        with context.store.writing() as session:
            outbox.remove_given_up(session, due_by - KEEP_GIVEN_UP)
            queued = outbox.claim_message(session, due_by, context.clock() + CLAIM)
        if queued:
            yield queued


def _any_due(context: Context, due_by: datetime) -> bool:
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
            return webhook.post(hook, queued.message, _link(queued))
    elif channels.mail and (address := _address(context, channels, queued)):
        return mail.send(channels.mail, address, queued, _link(queued))
    raise NotDelivered("The recipient no longer gets this program's news", final=True)


def _address(context: Context, channels: Channels, queued: OutboxMessage) -> str | None:
    try:
        with read_program(context, queued.program_id) as tx:
            return address_of(tx, channels, queued.recipient)
    except LedgerIntegrityError:
        raise NotDelivered("The program's records are damaged, so its roles are not known") from None


def _link(queued: OutboxMessage) -> str | None:
    phase = queued.message.phase
    query = urlencode({"program": queued.program_id} | ({"gate": phase} if phase else {}))
    return f"{site}/{queued.message.page}?{query}" if (site := Settings().public_url) else None
