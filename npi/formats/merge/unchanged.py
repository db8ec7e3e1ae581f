"""Keeps the values that another tool's format cannot hold, so that a merge sees no change in them."""

import unicodedata
from collections.abc import Collection
from datetime import date, datetime, time, timedelta

from npi.formats.merge.trees import Tree, summary_ids, task_of
from npi.formats.plans.table.cells import tags
from npi.model.base import Frozen
from npi.model.plan.calendar import OFFICE_HOURS, shift_minutes
from npi.model.plan.duration import Duration
from npi.model.plan.links import Link
from npi.model.plan.tasks import DELIVERY_FIELDS
from npi.model.program.program import Program

_UNREAD_ON_A_SUMMARY = ("estimate", "kind", "percent_complete")
_UNREAD_ONCE_FINISHED = ("percent_complete", "remaining")


def filled_in(file: Tree, base: Tree, carried: Collection[str], program: Program) -> Tree:
    """Takes from the base each setting and task field that the file has no place for, or only respells."""
    known, spellings = base.get("tasks", {}), _Spellings(program)
    summaries = summary_ids(file["tasks"]) & summary_ids(known)
    tasks = dict(file["tasks"])
    for task_id in tasks.keys() & known.keys():
        fields, was = tasks[task_id], known[task_id]
        unread = _unread(fields, was, task_id in summaries)
        unsaid = {key: value for key, value in was.items() if key not in carried or key in unread}
        tasks[task_id] = spellings.as_before(unsaid | fields, was)
    calendars = base.get("calendars", {}) | file.get("calendars", {})  # other tasks may use an old one
    return base | file | {"tasks": tasks} | ({"calendars": calendars} if calendars else {})


def _unread(file: Tree, base: Tree, summary: bool) -> tuple[str, ...]:
    """The fields that readers leave out of this task, since they would move no date."""
    if summary:
        return _UNREAD_ON_A_SUMMARY
    if "actual_finish" in file and "actual_finish" in base:
        return _UNREAD_ONCE_FINISHED
    return ("percent_complete",) if base.get("percent_complete") == 0 else ()


class _Spellings:
    """Tells a new value from an old one in another spelling."""

    def __init__(self, program: Program) -> None:
        self._minutes_per_day = program.minutes_per_day
        days = {OFFICE_HOURS}
        for calendar in (program.calendar, *program.calendars.values()):
            days.update(calendar.week.values(), (exception.hours for exception in calendar.exceptions))
        self._ends_of_a_day = {
            timedelta(minutes=minute)
            for shifts in filter(None, days)
            for minute in (shift_minutes(shifts[0])[0], shift_minutes(shifts[-1])[1])
        }

    def as_before(self, fields: Tree, base: Tree) -> Tree:
        """The task's fields, with the base's spelling wherever they mean the same."""
        if fields == base:
            return fields
        for key in (fields.keys() & base.keys()) - {"after"}:
            if self._same_field(key, fields[key], base[key]):
                fields[key] = base[key]
        # A milestone takes no time, whether or not it says so.
        if "kind" in fields and {fields.get("estimate"), base.get("estimate")} == {"0d", None}:
            if "estimate" in base:
                fields["estimate"] = "0d"
            else:
                del fields["estimate"]
        if "after" in fields:
            fields["after"] = self._links_as_before(fields["after"], base.get("after", {}))
        return fields

    def _links_as_before(self, after: Tree, before: Tree) -> Tree:
        respelled = {
            name: before[name]
            for name in after.keys() & before.keys()
            if self._same_field("after", {name: after[name]}, {name: before[name]})
        }
        return after | respelled

    def _same_field(self, key: str, written: object, before: object) -> bool:
        if written == before:
            return True
        kind = {"kind": "delivery"} if key in DELIVERY_FIELDS else {}
        new, old = (getattr(task_of("any", kind | {key: value}), key) for value in (written, before))
        if key == "tags":  # a table lists them in one cell
            return bool(new == tags(",".join(old)))
        if key == "percent_complete":  # MS Project keeps whole percents
            return bool(new == int(old))
        return self._same(new, old)

    def _same(self, new: object, old: object) -> bool:
        """`1w` is `5d`, a link needs no reason, and a cell loses the spaces round its text."""
        match new, old:
            case Duration(), Duration() if "%" not in (new.unit, old.unit):
                per_day = self._minutes_per_day
                return (new.minutes(per_day), new.elapsed) == (old.minutes(per_day), old.elapsed)
            case Link(), Link():
                return new.type == old.type and self._same(new.lag, old.lag)
            case date(), date():
                return new == old or self._stands_for(new, old) or self._stands_for(old, new)
            case str(), str():
                return _plain(new) == _plain(old)
            case Frozen(), Frozen():
                return all(map(self._same, vars(new).values(), vars(old).values()))
            case tuple(), tuple():
                return len(new) == len(old) and all(map(self._same, new, old))
        return new == old

    def _stands_for(self, moment: date, day: date) -> bool:
        """MS Project has no bare dates, so a day comes back as the moment that it starts or ends."""
        if isinstance(day, datetime) or not isinstance(moment, datetime):
            return False
        return moment - datetime.combine(day, time()) in self._ends_of_a_day


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").strip()
