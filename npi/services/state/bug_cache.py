"""Reads the bugs that a ledger stands for, and checks them against its digests."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache as memoized

from sqlmodel import Session

from npi.model.bugs.history import BugChange, BugHistory, BugLog, GateChange
from npi.model.ledger.events import BugsChanged, Entry, events_of
from npi.services.state.cache import Cache
from npi.store.bugs import parse_bugs, read_renewal, stored_bugs
from npi.store.revisions import digest_of

MAX_RENEWAL = timedelta(days=1)
"""For how long an unchanged list needs no new entry. The hashes do not cover a renewal, so it is bounded."""


class AlteredBugs(Exception):
    def __init__(self, entry: int) -> None:
        super().__init__(f"The bugs of entry {entry} were altered or removed")


def load_bugs(session: Session, program_id: str, entries: Sequence[Entry], cache: Cache) -> BugHistory:
    """Only the entries since the last call are read."""
    last, log = cache.peek("bugs") or (None, BugLog())
    if last and (last.number > len(entries) or entries[last.number - 1].hash != last.hash):
        last, log = None, BugLog()
    if new := entries[last.number if last else 0 :]:
        log = _extended(session, program_id, log, new)
        cache.put("bugs", (new[-1], log))

    @memoized
    def renewed(number: int) -> datetime | None:
        time = read_renewal(session, program_id, number)
        return time and min(time, entries[number - 1].time + MAX_RENEWAL)

    return BugHistory(log, len(entries), renewed)


def _extended(session: Session, program_id: str, log: BugLog, entries: Sequence[Entry]) -> BugLog:
    own = list(events_of(entries, BugsChanged))
    gates = [
        GateChange(each.number, each.time, each.event.phase, each.event.kind == "exited")
        for each in entries
        if each.event.kind == "exited" or each.event.kind == "reopened"
    ]
    if not (own or gates):
        return log
    documents = stored_bugs(session, program_id, own[0][0].number, own[-1][0].number) if own else {}
    changes = []
    for entry, event in own:
        if (document := documents.pop(entry.number, None)) is None or digest_of(document) != event.digest:
            raise AlteredBugs(entry.number)
        bugs = parse_bugs(document)
        changes.append(
            BugChange(entry.number, entry.time, entry.by, event.reason, event.origin, event.tracker, bugs)
        )
    return BugLog([*log.changes, *changes], [*log.gates, *gates], log.lists)
