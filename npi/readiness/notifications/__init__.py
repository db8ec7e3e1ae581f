"""What is worth telling people since the last look at a program."""

from collections.abc import Sequence
from datetime import datetime

from npi.model.ledger.events import Entry
from npi.model.notifications import Cursor, Notice
from npi.readiness.assessment import Assessment
from npi.readiness.notifications.decisions import pending_notices, veto_notices
from npi.readiness.notifications.forecasts import first_watch, slip_notices


def first_cursor(
    assessment: Assessment, entries: Sequence[Entry], moment: datetime, since: datetime
) -> Cursor:
    """What happened up to `since` is history."""
    past = sum(entry.time <= since for entry in entries)
    return Cursor(started=since, entries=past, told={}, slips=first_watch(assessment, moment))


def new_notices(
    assessment: Assessment, entries: Sequence[Entry], moment: datetime, cursor: Cursor
) -> tuple[list[Notice], Cursor]:
    notices = list(veto_notices(assessment, entries[cursor.entries :], moment))
    told = dict(cursor.told)
    for keys, notice in pending_notices(assessment, moment):
        first_time, untold = keys[0] not in told, notice.people - told.get(keys[0], frozenset())
        if first_time or untold:
            notices.append(Notice(notice.message, untold, for_webhooks=first_time))
            told |= {key: told.get(key, frozenset()) | untold for key in keys}
    slipped, slips = slip_notices(assessment, moment, cursor.slips)
    return notices + slipped, Cursor(started=cursor.started, entries=len(entries), told=told, slips=slips)
