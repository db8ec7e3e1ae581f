"""One round of notifications: look at every program, then send what is due."""

import logging
from dataclasses import dataclass

from npi.model.diagnostics import NpiError
from npi.services.access import require_operator
from npi.services.context import Context
from npi.services.notifications.channels import Channels, read_channels
from npi.services.notifications.queueing import queue_news
from npi.services.notifications.sending import send_due
from npi.store.database import StoreUnavailable
from npi.store.outbox import Letter
from npi.store.programs import program_ids

EVERY_SECONDS = 60

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Round:
    sent: int
    faults: list[str]


def notify(context: Context, channels: Channels) -> Round:
    """A program that cannot be judged, or a recipient who is out of reach, holds up no other."""
    require_operator(context.caller, "send notifications")
    with context.store.reading() as session:
        programs = program_ids(session)
    faults = []
    for program_id in programs:
        try:
            queue_news(context, channels, program_id)
        except StoreUnavailable:
            raise
        except NpiError as error:
            faults.append(f"{program_id}: {error}")
        except Exception:
            _log.exception("Judging %s failed", program_id)
            faults.append(f"{program_id}: npi failed to judge it.")
    tried = send_due(context, channels)
    failed = [_failure(letter) for letter in tried if letter.error]
    return Round(len(tried) - len(failed), faults + failed)


def notify_if_set_up(context: Context) -> None:
    """The server's job. It reads the operator's file each time, so a change needs no restart."""
    require_operator(context.caller, "send notifications")
    if channels := read_channels():
        for fault in notify(context, channels).faults:
            _log.warning("%s", fault)


def _failure(letter: Letter) -> str:
    then = "It will be tried again." if letter.due else "It has been given up."
    return f"{letter.program_id}: {letter.channel} to {letter.recipient}: {letter.error}. {then}"
