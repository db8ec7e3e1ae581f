"""What is worth telling people since the last look at a program."""

from collections.abc import Sequence
from datetime import datetime

from npi.model.acts import Entry
from npi.model.notices import Cursor, Notice
from npi.readiness.assessment import Assessment
from npi.readiness.news.decisions import lasting_notices, veto_notices
from npi.readiness.news.forecasts import first_watch, slip_notices


def first_cursor(
    assessment: Assessment, entries: Sequence[Entry], moment: datetime, since: datetime
) -> Cursor:
    """What happened up to `since` is history."""
    past = sum(entry.time <= since for entry in entries)
    return Cursor(started=since, entries=past, told={}, slips=first_watch(assessment, moment))


def news(
    assessment: Assessment, entries: Sequence[Entry], moment: datetime, cursor: Cursor
) -> tuple[list[Notice], Cursor]:
    notices = list(veto_notices(assessment, entries[cursor.entries :], moment))
    told = dict(cursor.told)
    for keys, notice in lasting_notices(assessment, moment):
        first_time, untold = keys[0] not in told, notice.people - told.get(keys[0], frozenset())
        if first_time or untold:
            notices.append(Notice(notice.message, untold, for_webhooks=first_time))
            told |= {key: told.get(key, frozenset()) | untold for key in keys}
    slipped, slips = slip_notices(assessment, moment, cursor.slips)
    return notices + slipped, Cursor(started=cursor.started, entries=len(entries), told=told, slips=slips)
