"""Reads MS Project XML."""

import re
from dataclasses import replace
from datetime import datetime

from npi.formats.evidence_as_plan import refuse_evidence
from npi.formats.input_file import InputFile
from npi.formats.parsed_plan import ParsedPlan, PlanOptions, StoredDates
from npi.formats.plans.builder import PlanBuilder, Row
from npi.formats.plans.embedded_settings import read_settings
from npi.formats.plans.mspdi.assignments import read_assignments
from npi.formats.plans.mspdi.calendars import Calendars
from npi.formats.plans.mspdi.codes import SETTINGS_NOTE
from npi.formats.plans.mspdi.custom_fields import CustomFields
from npi.formats.plans.mspdi.records import BadValueError, Record, read_records
from npi.formats.plans.mspdi.resources import Resources
from npi.formats.plans.mspdi.tasks import task_fields
from npi.formats.plans.names import label
from npi.formats.plans.outline import nest_by_depth
from npi.model.dates import date_of
from npi.model.formatting import pluralize, truncated_list
from npi.model.plan.links import relinked
from npi.model.plan.tasks import Task

FORMAT = "MS Project XML"
_REMEDY = "Correct it, or save the file again from MS Project."
_EDITED_CONTOUR = 8


def recognises(source: InputFile) -> bool:
    """Any XML or HTML, so that `read` can say what is wrong with the other kinds."""
    return bool(re.match(r"\s*<[?!\w]", source.head))


def read(source: InputFile, options: PlanOptions) -> ParsedPlan:
    if not re.search(r"<(\w+:)?Project[\s>/]", source.head) or "<APIBusinessObjects" in source.head:
        refuse_evidence(source)
        remedy = "Use a program file, MS Project XML, CSV, Excel (.xlsx) or PSPLIB."
        raise source.error("unknown-format", "It is XML or HTML, but not MS Project XML", remedy)
    root = read_records(source)
    try:
        return _Reader(PlanBuilder(source, options, FORMAT), root).read()
    except BadValueError as error:
        raise source.error("bad-value", str(error), _REMEDY, error.line) from None


class _Reader:
    def __init__(self, builder: PlanBuilder, root: Record) -> None:
        self.builder, self.root = builder, root
        self.tasks = [task for task in root.all("Tasks", "Task") if _is_a_task(task)]
        start = root.moment("StartDate") or min(filter(None, map(_start, self.tasks)), default=None)
        if start:
            builder.settings["start"] = start
        self.calendars = Calendars(root, date_of(start or builder.options.today))
        self.custom = CustomFields(builder, root)
        self.calendar_names: dict[str, str | None] = dict.fromkeys(("", "-1", root.text("CalendarUID")))
        self._read_settings()
        self.resources = Resources(
            builder, root, self.calendars, lambda uid: self._calendar_name(uid, root.line)
        )

    def read(self) -> ParsedPlan:
        levels = [
            task.number("OutlineLevel", task.text("OutlineNumber").count(".") + 1) for task in self.tasks
        ]
        ids, details = self.custom.ids(self.tasks), []
        for task, level, next_level in zip(self.tasks, levels, [*levels[1:], 0], strict=False):
            row: Row = {"id": ids[task.text("UID")]} | self._fields(task, summary=next_level > level)
            self._keep_time_left(task, row)
            row["after"] = relinked(row.get("after", ()), ids)
            details += [(task, row)] * (next_level <= level)
            self.builder.add(row, task.line)
            self._keep_stored_dates(task, row["id"])
        read_assignments(self.builder, self.resources, details)
        nest_by_depth(self.builder.rows, levels)
        self._note_what_is_left()
        carried = frozenset(Task.model_fields) - self.custom.absent
        return replace(
            self.builder.build(),
            columns=self.custom.used,
            unused_columns=self.custom.unused,
            carried=carried,
        )

    def _read_settings(self) -> None:
        root, settings = self.root, self.builder.settings
        settings["name"] = root.text("Title") or re.sub(r"(?i)\.(xml|mpp)$", "", root.text("Name"))
        settings["minutes_per_day"] = root.number("MinutesPerDay") or 480
        if not 1 <= settings["minutes_per_day"] <= 1440:
            raise BadValueError("MinutesPerDay is not from 1 to 1440", root.line)
        settings["critical_float_days"] = float(root.number("CriticalSlackLimit"))
        if calendar := self.calendars.get(root.text("CalendarUID") or "1"):
            settings["calendar"] = calendar
        elif self.calendars.records:
            message = "The project's calendar is missing or has no working week, so the default week is used"
            self.builder.warn(root.line, "unknown-calendar", message)
        self.builder.status_date = root.moment("StatusDate")
        for summary in root.all("Tasks", "Task")[:1]:
            if summary.text("UID") == "0" and summary.text("Notes").startswith(SETTINGS_NOTE):
                read_settings(self.builder, summary.text("Notes").removeprefix(SETTINGS_NOTE), summary.line)

    def _fields(self, task: Record, summary: bool) -> Row:
        try:
            custom = self.custom.fields(task)
            row = task_fields(task, self.builder.minutes_per_day, summary, custom.get("percent_complete"))
        except BadValueError as error:
            self.builder.error(error.line, "bad-value", f'Task "{task.text("UID")}": {error}', _REMEDY)
            return {"kind": "milestone"}
        if calendar := self._calendar_name(task.text("CalendarUID"), task.line):
            row["calendar"] = calendar
        if people := self.resources.names(task):
            row["owner"] = people[0]
        held = row.get("constraint")
        if (
            held
            and held.type == "finish_no_earlier_than"
            and str(date_of(held.date)) == custom.get("promised")
        ):
            del row["constraint"]  # the export wrote it for the promise
        return row | custom

    def _keep_time_left(self, task: Record, row: Row) -> None:
        """One that npi counted down is a statement, even if it equals what the percentage leaves."""
        left = self.builder.counted_down.get(row["id"])
        minutes = task.minutes("RemainingDuration") if left and "actual_start" in row else None
        if left and minutes == left.minutes(self.builder.minutes_per_day) and "actual_finish" not in row:
            row["remaining"] = left

    def _calendar_name(self, uid: str, line: int) -> str | None:
        if uid not in self.calendar_names:
            self.calendar_names[uid] = None
            if calendar := self.calendars.get(uid):
                named = self.builder.settings.setdefault("calendars", {})
                name = label(self.calendars.records[uid].text("Name"))
                if not name or name in named:
                    name = label(f"{uid} {name}")
                self.calendar_names[uid], named[name] = name, calendar
            else:
                message = f"Calendar {uid} is missing or has no working week, so its tasks use the project's"
                self.builder.warn(line, "unknown-calendar", message)
        return self.calendar_names[uid]

    def _keep_stored_dates(self, task: Record, task_id: str) -> None:
        start, finish = _start(task), task.moment("Finish") or task.moment("EarlyFinish")
        # Until MS Project has saved it, an export holds the program's forecast, which rests on evidence too.
        own_forecast = self.builder.exported_from and not task.text("EarlyStart")
        if (start or finish) and not (own_forecast and self.builder.options.joins):
            self.builder.stored_dates[task_id] = StoredDates(start, finish, _unmodelled(task, self.resources))

    def _note_what_is_left(self) -> None:
        for entry in self.calendars.undated:
            self.builder.warn(
                entry.line, "undated-entry", "This calendar entry names no day, and is left out"
            )
        if self.custom.unused:
            message = f"These custom fields are not read: {truncated_list(self.custom.unused, 12)}"
            self.builder.note(
                None, "unused-columns", message, 'To read one, name its field: --column "axis=NAME".'
            )
        if shared := sum(len(self.resources.names(task)) > 1 for task in self.tasks):
            message = (
                f"Where a task has several resources ({pluralize(shared, 'task')}), the first is its owner"
            )
            self.builder.note(None, "several-resources", message)
        if not self.root.flag("ScheduleFromStart", default=True):
            message = "It is planned back from its finish; npi plans forward from the start that this gave"
            self.builder.note(None, "planned-backwards", message)
        if self.root.flag("MultipleCriticalPaths"):
            message = (
                "It calculates multiple critical paths; npi counts float to the finish of the whole plan"
            )
            self.builder.note(
                None, "multiple-paths", message, "To trace another path: npi schedule --to TASK."
            )
        for task in self.tasks:
            if task.flag("IsSubproject") and task.text("SubprojectName"):
                message = f'Task "{task.text("UID")}" stands for the file {task.text("SubprojectName")}'
                remedy = "That file is not opened: list both under `plans` in a program file."
                self.builder.note(task.line, "subproject", message, remedy)


def _is_a_task(task: Record) -> bool:
    """Not a blank row, nor the summary of the whole project."""
    if task.flag("IsNull"):
        return False
    if not task.text("UID"):
        raise BadValueError("This task has no UID", task.line)
    return task.text("UID") != "0" or (task.number("OutlineLevel") > 0 and not task.flag("Summary"))


def _start(task: Record) -> datetime | None:
    return task.moment("Start") or task.moment("EarlyStart")


def _unmodelled(task: Record, resources: Resources) -> str:
    for name, assignment in resources.assigned(task):
        if assignment.number("WorkContour") == _EDITED_CONTOUR and not assignment.all("TimephasedData"):
            return f'a split or contour in the work of "{name}"' if name else "a split in its work"
    return ""
