"""GanttProject's own files (.gan). A task lists its successors, and lasts whole working days."""

import re
from calendar import isleap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from typing import TypeVar

from npi.formats.input_file import InputFile
from npi.formats.parsed_plan import ParsedPlan, PlanOptions, StoredDates
from npi.formats.plans.builder import PlanBuilder, Row, described
from npi.formats.plans.mspdi.calendars import MAX_SPECIAL_DAYS
from npi.formats.plans.mspdi.records import MAX_RECORDS, parse_xml, xml_parser
from npi.formats.plans.names import label
from npi.model.dates import date_of, parse_moment
from npi.model.plan.calendar import OFFICE_HOURS, WEEKDAYS, Calendar
from npi.model.plan.duration import ZERO, Duration, as_length, parse_duration
from npi.model.plan.links import Link, LinkType

_LINK_TYPES: dict[str, LinkType] = {"1": "SS", "2": "FS", "3": "FF", "4": "SF"}
_RECURRING_YEARS = 30
_UNREAD = {
    "vacation": "Its people's days off are not read. They move no task in GanttProject either",
    "previous-task": "Its baselines are not read",
    "customproperty": "Its custom columns are not read",
}
_Value = TypeVar("_Value")


@dataclass
class _Element:
    tag: str
    values: dict[str, str]
    line: int
    parent: "_Element | None"
    text: list[str] = field(default_factory=list)

    def __getitem__(self, name: str) -> str:
        return self.values.get(name, "").strip()


def recognises(source: InputFile) -> bool:
    root = re.search(r"<(?![?!])(\w+)", source.head) if source.head.lstrip().startswith("<") else None
    return bool(root and root[1] == "project" and re.search(r"<(tasks|calendars|view)[\s>]", source.head))


def read(source: InputFile, options: PlanOptions) -> ParsedPlan:
    return _Reader(PlanBuilder(source, options, "GanttProject"), _elements(source)).read()


def _elements(source: InputFile) -> dict[str, list[_Element]]:
    """By tag, in the file's order."""
    parser, found = xml_parser(source), dict[str, list[_Element]]()
    inside, count = [_Element("", {}, 1, None)], iter(range(MAX_RECORDS))

    def start(tag: str, values: dict[str, str]) -> None:
        if next(count, None) is None:
            raise source.error("too-large", f"It holds over {MAX_RECORDS:,} records", "Split it.")
        inside.append(_Element(tag, values, parser.CurrentLineNumber, inside[-1]))
        found.setdefault(tag, []).append(inside[-1])

    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: inside.pop()
    parser.CharacterDataHandler = lambda text: inside[-1].text.append(text)
    parse_xml(source, parser)
    return found


class _Reader:
    def __init__(self, builder: PlanBuilder, elements: dict[str, list[_Element]]) -> None:
        self.builder, self.elements = builder, elements
        self.rows: dict[str, Row] = {}

    def all(self, tag: str) -> list[_Element]:
        return self.elements.get(tag, [])

    def of_tasks(self, tag: str) -> Iterator[tuple[_Element, Row]]:
        for each in self.all(tag):
            if each.parent and each.parent.tag == "task":
                yield each, self.rows[each.parent["id"]]

    def value(self, element: _Element, name: str, parse: Callable[[str], _Value]) -> _Value | None:
        try:
            return parse(element[name]) if element[name] else None
        except (ValueError, KeyError):
            message = f'The {name} of this {element.tag} is "{element[name][:80]}"'
            self.builder.error(element.line, "bad-value", message, "Save the file again in GanttProject.")
            return None

    def read(self) -> ParsedPlan:
        builder = self.builder
        zero_milestones = any(each["empty-milestones"] == "true" for each in self.all("tasks"))
        for task in self.all("task"):
            self._add(task, zero_milestones)
        for child, summary in self.of_tasks("task"):
            summary.pop("kind", None)
            summary.pop("estimate", None)
            self.rows[child["id"]]["parent"] = summary["id"]
        for notes, row in self.of_tasks("notes"):
            row["notes"] = "".join(notes.text).strip()
        self._read_starts(pushed=self._read_links())
        self._read_owners()
        self._read_calendar()
        if name := label(self.all("project")[0]["name"]):
            builder.settings["name"] = name
        for tag in filter(self.all, _UNREAD):
            builder.note(self.all(tag)[0].line, "not-read", _UNREAD[tag])
        return builder.build()

    def _add(self, task: _Element, zero_milestones: bool) -> None:
        if not task["id"]:
            raise self.builder.refusal("bad-id", "This task has no id", "Save the file again.", task.line)
        self.rows[task["id"]] = row = dict[str, object](id=task["id"], name=task["name"])
        if length := self.value(task, "duration", as_length):
            row["estimate"] = length
        if task["meeting"] == "true":
            # In older files a milestone takes its day.
            row |= {"kind": "milestone", "estimate": ZERO if zero_milestones else length or ZERO}
        if percent := self.value(task, "complete", float):
            row["percent_complete"] = percent
        self.builder.add(row, task.line)

    def _read_links(self) -> set[str]:
        """Returns the tasks with a strong link, which also pulls them earlier. A rubber one only pushes."""
        pushed = set()
        for link, row in self.of_tasks("depend"):
            if link["id"] not in self.rows:
                message = f'{described(row)} comes before "{link["id"][:80]}", which is not in the plan'
                self.builder.warn(link.line, "unknown-link", message, "The link is left out.")
                continue
            kind = self.value(link, "type", _LINK_TYPES.__getitem__) or "FS"
            lag = self.value(link, "difference", _days) or ZERO
            successor = self.rows[link["id"]]
            successor["after"] = (*successor.get("after", ()), Link(row["id"], kind, lag))
            if link["hardness"] != "Rubber":
                pushed.add(link["id"])
        return pushed

    def _read_starts(self, pushed: set[str]) -> None:
        builder, summaries = self.builder, {row.get("parent") for row in self.builder.rows}
        starts = [self.value(task, "start", _day) for task in self.all("task")]
        if any(starts):
            builder.settings["start"] = min(filter(None, starts))
        for task, row, start in zip(self.all("task"), builder.rows, starts, strict=True):
            if start:
                builder.stored_dates[row["id"]] = StoredDates(start, None)
            earliest = self.value(task, "thirdDate", _day) if task["thirdDate-constraint"] == "1" else None
            own = None if row["id"] in pushed or row["id"] in summaries else start
            held = max(filter(None, (earliest, own)), default=None)
            if held and (held != builder.settings.get("start") or "after" in row):
                row["constraint"] = {"type": "start_no_earlier_than", "date": held}

    def _read_owners(self) -> None:
        """The coordinator, or else the first person."""
        names = {each["id"]: label(each["name"]) for each in self.all("resource")}
        for each in sorted(self.all("allocation"), key=lambda each: each["responsible"] != "true"):
            if (name := names.get(each["resource-id"])) and each["task-id"] in self.rows:
                self.rows[each["task-id"]].setdefault("owner", name)

    def _read_calendar(self) -> None:
        builder, weeks = self.builder, self.all("default-week")
        days = [day for day in WEEKDAYS if weeks[0][day] != "1"] if weeks else WEEKDAYS[:5]
        if any(each["value"] == "true" for each in self.all("only-show-weekends")):
            days = WEEKDAYS
        if not days:
            raise builder.refusal("bad-value", "Its week has no working day", "Give it one.", weeks[0].line)
        worked = self._special_days()
        builder.settings["minutes_per_day"] = 480
        builder.settings["calendar"] = Calendar.model_validate(
            {
                "week": dict.fromkeys(days, OFFICE_HOURS),
                "holidays": sorted(day for day in worked if not worked[day]),
                "exceptions": [{"from": day, "hours": OFFICE_HOURS} for day in sorted(worked) if worked[day]],
            }
        )

    def _special_days(self) -> dict[date, bool]:
        """Whether each is worked. A day with no year recurs, and one with a year overrules it."""
        first = self.builder.settings.get("start", self.builder.options.today).year
        events = [each for each in self.all("date") if each["type"] != "NEUTRAL"]
        if sum(1 if each["year"] else _RECURRING_YEARS for each in events) > MAX_SPECIAL_DAYS:
            raise self.builder.refusal(
                "too-large", f"It has over {MAX_SPECIAL_DAYS:,} holidays", "Remove some."
            )
        worked: dict[date, bool] = {}
        for each in sorted(events, key=lambda each: bool(each["year"])):
            if day := self.value(each, "date", partial(_holiday, each["year"] or "2000", each["month"])):
                years = [day.year] if each["year"] else range(first, min(first + _RECURRING_YEARS, 3000))
                days = (
                    day.replace(year) for year in years if isleap(year) or (day.month, day.day) != (2, 29)
                )
                worked |= dict.fromkeys(days, each["type"] == "WORKING_DAY")
        return worked


def _day(text: str) -> date:
    return date_of(parse_moment(text))


def _holiday(year: str, month: str, day: str) -> date:
    return _day(f"{year}-{month:0>2}-{day:0>2}")


def _days(text: str) -> Duration:
    return parse_duration(str(int(text)))
