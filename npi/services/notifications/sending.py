"""Emptying the outbox. No transaction is open while a message is on its way."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from urllib.parse import urlencode

from npi.services.access import require_operator
from npi.services.context import Context
from npi.services.notifications import mail, webhook
from npi.services.notifications.channels import Channels
from npi.services.notifications.failures import NotDelivered
from npi.services.notifications.recipients import address_of
from npi.services.records import Damaged, viewing
from npi.services.settings import public_url
from npi.store import outbox
from npi.store.outbox import Letter

CLAIM = timedelta(minutes=10)
FIRST_WAIT, LONGEST_WAIT = timedelta(minutes=1), timedelta(hours=1)
GIVE_UP_AFTER = timedelta(days=3)
KEEP_GIVEN_UP = timedelta(days=30)


def send_due(context: Context, channels: Channels) -> list[Letter]:
    """Tries each due message once. Those that failed come back with their `error`."""
    require_operator(context.caller, "send notifications")
    return [_attempt(context, channels, letter) for letter in _claims(context, context.clock())]


def unsent(context: Context) -> list[Letter]:
    require_operator(context.caller, "see the outbox")
    with context.store.reading() as session:
        return outbox.read_letters(session)


def _claims(context: Context, due_by: datetime) -> Iterator[Letter]:
    """Each due message, taken from the other processes just before it is sent."""
    while _any_due(context, due_by):
        with context.store.writing() as session:
            outbox.remove_given_up(session, due_by - KEEP_GIVEN_UP)
            letter = outbox.claim_letter(session, due_by, context.clock() + CLAIM)
        if letter:
            yield letter


def _any_due(context: Context, due_by: datetime) -> bool:
    """Usually nothing is, and then other writers need not wait."""
    with context.store.reading() as session:
        return outbox.next_letter(session, due_by) is not None


def _attempt(context: Context, channels: Channels, letter: Letter) -> Letter:
    try:
        deliver(context, channels, letter)
    except NotDelivered as failure:
        due = _next_attempt(letter, failure, context.clock())
        failed = replace(letter, due=due, attempts=letter.attempts + 1, error=str(failure))
        with context.store.writing() as session:
            outbox.postpone_letter(session, letter.id, due, failed.attempts, failed.error)
        return failed
    with context.store.writing() as session:
        outbox.remove_letter(session, letter.id)
    return replace(letter, error="")


def _next_attempt(letter: Letter, failure: NotDelivered, now: datetime) -> datetime | None:
    if failure.final or now - letter.created >= GIVE_UP_AFTER:
        return None
    backed_off: timedelta = FIRST_WAIT * 2 ** min(letter.attempts, 10)
    return now + min(max(backed_off, failure.wait), LONGEST_WAIT)


def deliver(context: Context, channels: Channels, letter: Letter) -> None:
    if letter.channel == "webhook":
        if hook := channels.webhooks_of(letter.program_id).get(letter.recipient):
            return webhook.post(hook, letter.message, _link(letter))
    elif channels.mail and (address := _address(context, channels, letter)):
        return mail.send(channels.mail, address, letter, _link(letter))
    raise NotDelivered("The recipient no longer gets this program's news", final=True)


def _address(context: Context, channels: Channels, letter: Letter) -> str | None:
    try:
        with viewing(context, letter.program_id) as records:
            return address_of(records, channels, letter.recipient)
    except Damaged:
        raise NotDelivered("The program's records are damaged, so its roles are not known") from None


def _link(letter: Letter) -> str | None:
    phase = letter.message.phase
    query = urlencode({"program": letter.program_id} | ({"gate": phase} if phase else {}))
    return f"{site}/{letter.message.page}?{query}" if (site := public_url()) else None
