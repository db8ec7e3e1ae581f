"""The notification job: queues each program's new notices, then sends what is due."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from npi.model.diagnostics import InputError, NpiError
from npi.readiness.notifications import first_cursor, new_notices
from npi.reports.text.diffs import cause_lines
from npi.services.auth.permissions import require_operator
from npi.services.journal.accounts import account_since_date
from npi.services.notifications.channels import Channels, read_channels
from npi.services.notifications.recipients import addressed
from npi.services.notifications.sending import any_due, send_due
from npi.services.state.context import Context
from npi.services.state.snapshots import ProgramSnapshot, current_snapshot
from npi.services.state.staleness import record_stale_approvals
from npi.services.state.transaction import ProgramTransaction, read_program
from npi.store.database import StoreUnavailable
from npi.store.outbox import OutboxMessage, add_messages, move_cursor, read_cursor, read_cursors
from npi.store.programs import program_ids

EVERY_SECONDS = 60
_MAX_CAUSES = 5

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class NotifyResult:
    sent: int
    faults: list[str]


def notify(context: Context, channels: Channels) -> NotifyResult:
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
    failed = [_failure(queued) for queued in tried if queued.error]
    return NotifyResult(len(tried) - len(failed), faults + failed)


def notify_if_set_up(context: Context) -> None:
    """The worker's job. It reads the operator's file each time, so a change needs no restart."""
    require_operator(context.caller, "send notifications")
    if channels := read_channels():
        for fault in notify(context, channels).faults:
            _log.warning("%s", fault)


def send_if_set_up(context: Context) -> None:
    """The worker's job between looks for news, so that a person's mail leaves within seconds."""
    require_operator(context.caller, "send notifications")
    with suppress(InputError):  # `notify_if_set_up` logs a fault in the file, once a minute
        if any_due(context, context.clock()) and (channels := read_channels()):
            for queued in (each for each in send_due(context, channels) if each.error):
                _log.warning("%s", _failure(queued))


def _failure(queued: OutboxMessage) -> str:
    then = "It will be tried again." if queued.due else "It has been given up."
    return f"{queued.program_id}: {queued.channel} to {queued.recipient}: {queued.error}. {then}"


def queue_news(context: Context, channels: Channels, program_id: str) -> None:
    """The program is judged without its lock. Of several processes, the first to move the cursor queues."""
    require_operator(context.caller, "send notifications")
    record_stale_approvals(context, program_id)
    with context.store.reading() as session:
        old = read_cursor(session, program_id)  # first, so that it is never ahead of the status
    # Each program keeps its own present schedule, so a round pushes out none that viewers need.
    status = current_snapshot(context, program_id)
    assessment, entries, now = status.assessment, status.entries, status.watermark.moment
    with read_program(context, program_id) as tx:
        start = old or first_cursor(assessment, entries, now, _switched_on(tx))
    notices, new = new_notices(assessment, entries, now, start, partial(_causes, context, status))
    with read_program(context, program_id) as tx:
        outgoing = [addressed(tx, channels, notice) for notice in notices]
    if new == old:
        return
    with context.store.writing() as session:
        if move_cursor(session, program_id, old, new):
            for message, recipients in outgoing:
                add_messages(session, program_id, message, recipients, context.clock())


def _causes(context: Context, now: ProgramSnapshot, phase_id: str, earlier: datetime) -> list[str]:
    moved = account_since_date(context, now, phase_id, earlier)
    return cause_lines(moved, _MAX_CAUSES) if moved else []


def _switched_on(tx: ProgramTransaction) -> datetime:
    """When notifications first ran on this site. A program created later notifies all its events."""
    return min((each.started for each in read_cursors(tx.session).values()), default=tx.moment)
