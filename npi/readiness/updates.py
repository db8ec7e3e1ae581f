"""What owners have said of their work and their axes, from the ledger."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from typing import NamedTuple

from npi.model.base import name_key
from npi.model.bugs.history import BugChange
from npi.model.ledger.events import Entry, Revised, events_of
from npi.model.ledger.week import AxisReported, UpdatesRequested, WorkAnswer, WorkAnswered, WorkKind
from npi.model.plan.changes import written_reason
from npi.model.program.program import Program
from npi.model.registers.actions import ActionChanged


class Update(NamedTuple):
    work: WorkKind
    id: str
    title: str
    answer: WorkAnswer
    day: date | None
    sentence: str
    by: str
    time: datetime
    entry: int


class AxisReport(NamedTuple):
    terms: AxisReported
    by: str
    time: datetime


def updates_of(program: Program, entries: Sequence[Entry], bugs: Iterable[BugChange] = ()) -> list[Update]:
    """Oldest first. They include what was said outside My work, such as a supplier's new promise."""
    found = [
        Update(each.work, each.id, each.title, each.answer, each.day, each.reason, *_origin(entry))
        for entry, each in events_of(entries, WorkAnswered)
    ]
    found += (*_promises(program, entries), *_action_changes(entries), *_bug_edits(bugs))
    return sorted(found, key=lambda update: update.entry)


def latest_updates(updates: Iterable[Update]) -> dict[tuple[str, str], Update]:
    """By kind of work and id."""
    return {(update.work, update.id): update for update in updates}


def _origin(entry: Entry) -> tuple[str, datetime, int]:
    return entry.by, entry.time, entry.number


def _promises(program: Program, entries: Sequence[Entry]) -> Iterator[Update]:
    given = [
        (entry, report, written_reason(revised.reason))
        for entry, revised in events_of(entries, Revised)
        for report in revised.deliveries
        if report.answered
    ]
    titles = {task.id: task.title for task in program.tasks if task.kind == "delivery"} if given else {}
    for entry, report, sentence in given:
        title = titles.get(report.id, report.id)
        yield Update("delivery", report.id, title, "finish_on", report.promised, sentence, *_origin(entry))


def _action_changes(entries: Sequence[Entry]) -> Iterator[Update]:
    for entry, event in events_of(entries, ActionChanged):
        if not event.row:
            terms, number = event.terms, str(event.action)
            answer: WorkAnswer = "finish_on" if terms.open else "done"
            day = terms.due if terms.open else None
            yield Update("action", number, terms.text, answer, day, event.reason, *_origin(entry))


def _bug_edits(changes: Iterable[BugChange]) -> Iterator[Update]:
    for change in changes:
        for bug in () if change.origin else (each for each in change.bugs if not each.settled):
            said = change.reason, change.by, change.time, change.number
            yield Update("bug", bug.id, f"{bug.id} {bug.title}".strip(), "finish_on", bug.fix_by, *said)


def axis_reports(entries: Iterable[Entry]) -> dict[str, AxisReport]:
    """The newest of each axis."""
    return {
        event.axis: AxisReport(event, entry.by, entry.time)
        for entry, event in events_of(entries, AxisReported)
    }


def days_asked(program: Program, entries: Iterable[Entry]) -> dict[str, date]:
    """By `name_key`: the last day on which that person's update was asked for."""
    return {
        name_key(name): entry.time.astimezone(program.zone).date()
        for entry, event in events_of(entries, UpdatesRequested)
        for name in event.people
    }
