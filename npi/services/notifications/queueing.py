"""Putting a program's news into the outbox."""

from datetime import datetime

from npi.readiness.news import first_cursor, news
from npi.services.access import require_operator
from npi.services.context import Context
from npi.services.notifications.channels import Channels
from npi.services.notifications.recipients import addressed
from npi.services.records import Records, viewing
from npi.services.status import shared_status
from npi.store.outbox import add_letters, move_cursor, read_cursor, read_cursors


def queue_news(context: Context, channels: Channels, program_id: str) -> None:
    """The program is judged without its lock. Of several processes, the first to move the cursor queues."""
    require_operator(context.caller, "send notifications")
    with context.store.reading() as session:
        old = read_cursor(session, program_id)  # first, so that it is never ahead of the status
    # Each program keeps its own present schedule, so a round pushes out none that viewers need.
    status = shared_status(context, program_id)
    with viewing(context, program_id) as records:
        assessment, entries, now = status.assessment, status.entries, status.marks.moment
        start = old or first_cursor(assessment, entries, now, _switched_on(records))
        notices, new = news(assessment, entries, now, start)
        outgoing = [addressed(records, channels, notice) for notice in notices]
    if new == old:
        return
    with context.store.writing() as session:
        if move_cursor(session, program_id, old, new):
            for message, recipients in outgoing:
                add_letters(session, program_id, message, recipients, context.clock())


def _switched_on(records: Records) -> datetime:
    """When notifications first ran on this site. All that a later program does is news."""
    return min((each.started for each in read_cursors(records.session).values()), default=records.moment)
