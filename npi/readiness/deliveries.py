"""Each delivery against the day that it is needed, and whether each build has all its parts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Literal, NamedTuple

from npi.gating.revisions.changes import origin_of
from npi.model.base import name_key
from npi.model.dates import date_of
from npi.model.ledger.events import Entry, Revised, events_of
from npi.model.plan.changes import written_reason
from npi.model.plan.deliveries import DeliveryReport, deliveries_in, in_hand, is_supplied_by
from npi.model.plan.graph_ids import gate_node
from npi.model.plan.tasks import Task
from npi.model.program.program import Program
from npi.readiness.assessment import Assessment
from npi.schedule.cpm.schedule import Schedule

DeliveryState = Literal["overdue", "no_promise", "late", "expected", "arrived"]
"""`late` is promised for after the day that it is needed."""


class Promise(NamedTuple):
    promised: date
    by: str
    time: datetime
    sentence: str
    answered: bool


class Arrival(NamedTuple):
    day: date
    received: int
    """The total in hand from then on."""
    complete: bool
    by: str
    sentence: str


class History(NamedTuple):
    """Each list is oldest first."""

    promises: list[Promise]
    arrivals: list[Arrival]


@dataclass(frozen=True)
class Delivery:
    """It holds no `Task`, so that a supplier's row carries only what they may see."""

    id: str
    name: str
    supplier: str | None
    owner: str | None
    quantity: int | None
    received: int
    promised: date | None
    arrived: date | None
    state: DeliveryState
    promises: tuple[Promise, ...]
    arrivals: tuple[Arrival, ...]
    need_by: date | None = None
    margin_days: float | None = None
    """Working days from the promise to the need-by date. None unless the promise still stands."""
    needed_by: tuple[str, ...] = ()
    """The ids of the tasks that wait for it."""

    @property
    def earlier_promises(self) -> list[date]:
        return list(dict.fromkeys(each.promised for each in self.promises if each.promised != self.promised))

    @property
    def sentence(self) -> str:
        """What was said with the newest promise."""
        return self.promises[-1].sentence if self.promises else ""


@dataclass(frozen=True)
class Build:
    """A task that waits for deliveries, or the gate that takes those which no task waits for."""

    id: str
    name: str
    start: date
    parts: tuple[str, ...]
    missing: tuple[str, ...]

    @property
    def all_in_hand(self) -> bool:
        return not self.missing


@dataclass(frozen=True)
class Parts:
    deliveries: tuple[Delivery, ...]
    """Those that need attention come first."""
    builds: tuple[Build, ...] = ()


def histories(program: Program, entries: Sequence[Entry]) -> dict[str, History]:
    found: dict[str, History] = defaultdict(lambda: History([], []))
    last: dict[str, DeliveryReport] = {}
    for entry, revised in events_of(entries, Revised):
        for report in revised.deliveries:
            sentence = written_reason(revised.reason)
            was, by = (
                last.get(report.id) or DeliveryReport(id=report.id),
                origin_of(entry, entries).actor.name,
            )
            if report.promised and (report.answered or report.promised != was.promised):
                promise = Promise(report.promised, by, entry.time, sentence, report.answered)
                found[report.id].promises.append(promise)
            if (report.received, report.arrived) != (was.received, was.arrived):
                day = report.arrived or entry.time.astimezone(program.zone).date()
                arrival = Arrival(day, report.received, bool(report.arrived), by, sentence)
                found[report.id].arrivals.append(arrival)
            last[report.id] = report
    return found


def parts_of(assessment: Assessment, entries: Sequence[Entry]) -> Parts:
    """By the dates with servers."""
    program = assessment.program
    if not (tasks := deliveries_in(program.tasks)):
        return Parts(())
    schedule, known = assessment.with_servers.schedule, histories(program, entries)
    today, followers = date_of(assessment.status_date or date.min), _followers(schedule, program, tasks)
    rows = [_dated(_row(task, known[task.id], today), schedule, followers[task.id]) for task in tasks]
    return Parts(_in_order(rows), _builds(schedule, rows))


def suppliers_rows(program: Program, entries: Sequence[Entry], today: date, person: str) -> Parts:
    """What a supplier may see: nothing from the schedule, and nobody else's comments."""

    def own(by: str) -> bool:
        return name_key(by) == name_key(person)

    known, rows = histories(program, entries), []
    for task in (each for each in deliveries_in(program.tasks) if is_supplied_by(each, person)):
        promises, arrivals = known[task.id]
        shown = History(
            [
                each if own(each.by) else each._replace(by="", sentence="")
                for each in promises
                if own(each.by) or each is promises[-1]  # earlier ones may be another supplier's
            ],
            [each._replace(by="", sentence="") for each in arrivals],
        )
        rows.append(replace(_row(task, shown, today), owner=None))
    return Parts(_in_order(rows))


def _row(task: Task, history: History, today: date) -> Delivery:
    state: DeliveryState = "arrived" if task.finished else "no_promise"
    if task.promised and not task.finished:
        state = "overdue" if task.promised < today else "expected"
    return Delivery(
        task.id,
        task.title,
        task.supplier,
        task.owner,
        task.quantity,
        in_hand(task),
        task.promised,
        task.actual_finish and date_of(task.actual_finish),
        state,
        tuple(history.promises),
        tuple(history.arrivals),
    )


def _dated(row: Delivery, schedule: Schedule, followers: Sequence[str]) -> Delivery:
    row = replace(row, needed_by=tuple(followers))
    if row.state == "arrived":
        return row
    late_finish = schedule.timing(row.id).late_finish
    if row.state != "expected" or not row.promised:
        return replace(row, need_by=late_finish.date())
    calendar = schedule.calendar
    minutes = calendar.work_between(calendar.as_finish(row.promised), calendar.as_finish(late_finish))
    margin = int(minutes) / schedule.network.plan.minutes_per_day
    return replace(
        row, need_by=late_finish.date(), margin_days=margin, state="late" if margin < 0 else row.state
    )


def _followers(schedule: Schedule, program: Program, deliveries: Sequence[Task]) -> dict[str, list[str]]:
    """By delivery: the tasks that wait for it, or for a summary above it."""
    within, found = defaultdict(list), defaultdict(list)
    for task in deliveries:
        for above in schedule.lineage(task):
            within[above.id].append(task.id)
    for task in program.tasks:
        names = (name for link in task.after if task.active for name in within.get(link.predecessor, ()))
        for name in dict.fromkeys(names):
            found[name].append(task.id)
    return found


def _builds(schedule: Schedule, rows: Iterable[Delivery]) -> tuple[Build, ...]:
    parts = defaultdict(list)
    for row in rows:
        phase = schedule.task(row.id).phase
        for name in row.needed_by or ([gate_node(phase)] if phase else []):
            parts[name].append(row)
    builds = (
        Build(
            name,
            schedule.task(name).title,
            schedule.start_of(name).date(),
            tuple(row.id for row in needed),
            tuple(row.id for row in needed if row.state != "arrived"),
        )
        for name, needed in parts.items()
    )
    return tuple(sorted(builds, key=lambda build: build.start))


def _in_order(rows: Iterable[Delivery]) -> tuple[Delivery, ...]:
    order = ("overdue", "no_promise", "late", "expected", "arrived")
    return tuple(
        sorted(rows, key=lambda row: (order.index(row.state), row.margin_days or 0, row.promised or date.max))
    )
