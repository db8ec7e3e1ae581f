"""How each tool's export differs from a plain table."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from npi.formats.plans.table import translations
from npi.formats.plans.table.cells import PLACEHOLDERS
from npi.formats.plans.table.sheet import Sheet
from npi.formats.plans.table.timeline import find_timeline

_MAX_DATES_IN_A_ROW = 12
_ROW_LINK = re.compile(r"#[A-Z]|\d+(\.0)?\s*($|[,;+-]|[A-Z\u0410-\u042f]{2}\b)")


@dataclass(frozen=True)
class Dialect:
    """The conventions of one tool's export."""

    name: str
    exported: bool = True
    """Another tool wrote it, so what cannot be used is a warning."""
    schedules: bool = False
    """The tool computes dates from links, so a linked row's dates are results, not wishes."""
    bare_unit: str = "d"
    ids_shift: bool = False
    links_by_row: bool = False
    """Links name row numbers, even if a column gives the rows ids."""
    loose_hierarchy: bool = False
    """The tool lets a row depend on its own parent."""
    typed_dates: bool = False
    """People choose its dates, which may be days off."""
    ignored: tuple[str, ...] = ()
    """Fields whose usual headers mean something else here."""


PLAIN = Dialect("table", exported=False)
OWN = Dialect("npi table", exported=False)
MS_PROJECT = Dialect("MS Project table", schedules=True, ids_shift=True, ignored=("successors", "status"))
SMARTSHEET = Dialect("Smartsheet table", schedules=True, links_by_row=True, ignored=("successors",))
GANTT_PROJECT = Dialect("GanttProject table", schedules=True)
JIRA = Dialect("Jira table", bare_unit="s", loose_hierarchy=True, ignored=("notes",))
ASANA = Dialect("Asana table", loose_hierarchy=True, ignored=("status", "percent_complete"))
LINEAR = Dialect("Linear table", bare_unit="?", loose_hierarchy=True)
AZURE_DEVOPS = Dialect(
    "Azure DevOps table", bare_unit="h", loose_hierarchy=True, typed_dates=True, ignored=("notes",)
)
CLICKUP = Dialect("ClickUp table", bare_unit="?", loose_hierarchy=True, typed_dates=True, ignored=("notes",))
NOTION = Dialect("Notion table", bare_unit="?", loose_hierarchy=True, typed_dates=True)
TEAMGANTT = Dialect("TeamGantt table", ids_shift=True, typed_dates=True)

NOTION_RANGE = re.compile(r"(?=.{0,20}\d{4}).{8,50} → \S")
_NOTION_DATES = re.compile(r"[A-Z][a-z]+ \d\d?, \d{4}.{0,30} → ")
_NOTION_LINK = re.compile(r"\(https://(www|app)\.notion\.|%20[0-9a-f]{32}\.(md|html)")
_NOTION_FIELDS = ("start", "finish", "due", "deadline", "predecessors", "successors", "parent")

RESULT_HEADERS = ("Total float (days)", "Critical")
"""Columns of npi's own export that are never read back."""


def dialect_of(sheet: Sheet) -> Dialect:
    has = sheet.has_header
    # People have forecasts too, beside their planned dates.
    has_results = has(*RESULT_HEADERS) or ("id" in sheet and "duration" in sheet)
    if "settings" in sheet or ("forecast_finish" in sheet and has_results):
        return OWN
    if has("Issue key", *translations.JIRA_KEYS) or (has("Key") and has("Issue Type")):
        return JIRA
    if has("Task ID") and has("Section/Column", "Blocked By (Dependencies)", "Assignee Email"):
        return ASANA
    if tracker := _tracker(sheet):
        return tracker
    if sheet.by_position or _looks_like_gantt_project(sheet):
        return GANTT_PROJECT
    from_project = "mode" in sheet or sheet.table.grid.sheet.startswith("Task_Table")
    if "id" in sheet and (from_project or has("Unique ID", "Resource Names") or _is_outlined(sheet)):
        return MS_PROJECT
    # Rows that are copied from MS Project's screen have no ID.
    is_copied = from_project or (has("Resource Names") and not _has_typed_lengths(sheet))
    if "id" not in sheet and is_copied and _links_count_rows(sheet):
        return MS_PROJECT
    if _looks_like_smartsheet(sheet) and _links_count_rows(sheet):
        return SMARTSHEET
    return PLAIN


def _tracker(sheet: Sheet) -> Dialect | None:
    has = sheet.has_header
    if has("Title") and (
        has("Cycle Number", "Cycle Name") or (has("Team") and has("Parent issue", "Triaged"))
    ):
        return LINEAR
    if has("Work Item Type") and has("Title", "Title 1"):
        return AZURE_DEVOPS
    if has("Task ID") and has("Due Date Text", "Date Created Text", "Time Estimated Text", "Task Custom ID"):
        return CLICKUP
    if has("WBS #") and has("Name / Title"):
        return TEAMGANTT
    # Its columns have whatever names people gave them. A note may link to Notion from any table.
    places = (*sheet.unread(), *(n for field in _NOTION_FIELDS for n in sheet.places.get(field, ())))
    related = {n for field in ("predecessors", "successors") for n in sheet.places.get(field, ())}
    related |= {n for n, header in enumerate(sheet.header) if header.casefold().startswith("parent")}
    for n in places[:100]:
        if any(
            _NOTION_DATES.match(cell) or (n in related and _NOTION_LINK.search(cell))
            for cell in sheet.column(n, 200)
        ):
            return NOTION
    return None


def _has_typed_lengths(sheet: Sheet) -> bool:
    """Most are the finish less the start, which is not how MS Project counts."""
    fitting = 0
    for start, finish, length in zip(sheet["start"], sheet["finish"], sheet["duration"], strict=True):
        with suppress(ValueError):
            fitting += int(length) == (date.fromisoformat(finish) - date.fromisoformat(start)).days
    return 2 * fitting > len(sheet.lines)


def _is_outlined(sheet: Sheet) -> bool:
    return all(field in sheet for field in ("outline_level", "start", "finish"))


def _looks_like_gantt_project(sheet: Sheet) -> bool:
    has = sheet.has_header
    outlined = "outline_number" in sheet and (
        has("Begin date", "Assignments") or (has("시작일") and has("ID"))
    )
    return outlined or (has("Begin date") and has("Completion"))


def _links_count_rows(sheet: Sheet) -> bool:
    """Whether links are row numbers, and not ids, names or outline numbers."""
    if "id" in sheet and (any(map(str.isdigit, sheet["id"])) or not any(sheet["predecessors"])):
        return False
    filled = [cell for cell in sheet["predecessors"] if cell and cell.casefold() not in PLACEHOLDERS]
    return 2 * sum(bool(_ROW_LINK.match(cell)) for cell in filled) >= len(filled)


def _looks_like_smartsheet(sheet: Sheet) -> bool:
    has = sheet.has_header
    if has("Primary", "Primary Column") or "#REF" in "".join(sheet["predecessors"]):
        return True
    timeline = find_timeline(sheet.top)
    if "forecast_finish" in sheet or (timeline and len(timeline.columns) > _MAX_DATES_IN_A_ROW):
        return False  # an export has no chart, and only one finish
    return has("Predecessors") and has("Task Name") and ("start" in sheet or has("Assigned To", "% Complete"))
