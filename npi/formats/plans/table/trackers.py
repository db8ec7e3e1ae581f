"""Turns the exports of Linear, Azure DevOps, ClickUp, Notion and TeamGantt into the usual fields."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from itertools import compress
from urllib.parse import unquote

from npi.formats.plans.table import cells, dialects
from npi.formats.plans.table.dialects import Dialect
from npi.formats.plans.table.fields import field_named, header_key
from npi.formats.plans.table.sheet import Sheet
from npi.formats.tabular.numbers import Numbers
from npi.model.plan.duration import Duration

_DATES = ("start", "finish", "due", "deadline", "actual_start", "actual_finish")
_TIME_OF_DAY = re.compile(r"(?:,? |T)\d{1,2}:\d\d.*| \(.*\)$")
_TIMESTAMP = re.compile(r"([0-9]{10})(?:[0-9]{3})?")
_NOTION_PAGE = re.compile(r"\s?\((?:https://[^\s()]*notion\.|[^\s()]*%20)\S*\)(?:, |$)")
_NOTION_PATH = re.compile(r"\S*?([^\s/]+)%20[0-9a-f]{32}\.(?:md|html)(?:, |$)")


def adapt(sheet: Sheet, dialect: Dialect) -> None:
    if adapter := _ADAPTERS.get(dialect):
        adapter(sheet)
        for field in _DATES:
            _rewrite(sheet, field, lambda text: _day(sheet, text))
        _prefer_dates(sheet)


def _linear(sheet: Sheet) -> None:
    _take(sheet, parent="Parent issue", actual_start="Started", actual_finish="Completed")
    if "status" in sheet:  # a team names its own statuses
        cancelled = zip(_column(sheet, "Canceled"), sheet["status"], strict=True)
        sheet.rewrite("status", ["Canceled" if day else status for day, status in cancelled])


def _azure_devops(sheet: Sheet) -> None:
    _take(sheet, status="State", remaining="Remaining Work", finish="Target Date")
    _take(sheet, actual_start="Activated Date", actual_finish="Closed Date")
    if not any(sheet["remaining"]):
        _take(sheet, duration="Story Points,Effort,Size")
    _rewrite(sheet, "owner", lambda text: text.partition(" <")[0] or text)
    found = (re.fullmatch(r"(?i)title ?(\d{1,3})", header) for header in sheet.header)
    titles = {n: title[1] for n, title in enumerate(found) if title}
    if titles and _is_free(sheet, "name"):  # a tree query has a column for each level
        sheet.assign("name", list(titles))
        rows = zip(*map(sheet.column, titles), strict=True)
        levels = [next(compress(titles.values(), row), "") for row in rows]
        sheet.add("outline_level", sheet.title("name"), levels)
    if "" in compress(sheet["id"], sheet["name"]) and not any(sheet["parent"]):  # yet to be uploaded
        sheet.forget("id")


def _clickup(sheet: Sheet) -> None:
    _take(sheet, owner="Assignees", notes="Task Content", duration="Time Estimated,Time Estimate")
    _take(sheet, actual_finish="Date Done,Date Closed")
    _rewrite(sheet, "owner", lambda text: text.strip("[]").split(",")[0])
    _rewrite(sheet, "tags", lambda text: text.strip("[]"))
    if header_key(sheet.title("duration")) == "timeestimated":
        numbers, per_day = (
            Numbers(sheet["duration"], sheet.table.grid.separator),
            sheet.builder.minutes_per_day,
        )
        _rewrite(sheet, "duration", lambda text: _from_milliseconds(text, numbers, per_day))
    for field in (field for field in _DATES if field in sheet):
        written = _column(sheet, f"{sheet.title(field)} Text")
        sheet.rewrite(field, list(map(_local_day, sheet[field], written)))


def _from_milliseconds(text: str, numbers: Numbers, minutes_per_day: int) -> str:
    try:
        return str(Duration.of_minutes(round(numbers.parse(text) / 60_000), minutes_per_day))
    except (ValueError, OverflowError):
        return text


def _local_day(stamp: str, written: str) -> str:
    """The timestamp settles the order of day and month, and the text the exporter's time zone."""
    if not (seconds := _TIMESTAMP.fullmatch(re.sub(r"[.,]0$|[.,' ]", "", stamp))):
        return written or stamp  # a spreadsheet may have rounded it to 1.8E+12
    moment, text = datetime.fromtimestamp(int(seconds[1]), UTC), _TIME_OF_DAY.sub("", written)
    numbers = Counter(map(int, re.findall(r"[0-9]{1,4}", text)))
    for day in ((moment + timedelta(hours=hours)).date() for hours in (0, -12, 14)):
        if Counter([day.day, day.month] if numbers.total() > 2 else [day.day]) <= numbers:
            return day.isoformat()
    return moment.isoformat()


def _notion(sheet: Sheet) -> None:
    _take(sheet, parent="Parent item,Parent-task", owner="Assign,Person")
    for field in ("predecessors", "successors", "parent"):
        _rewrite(sheet, field, _page_titles)
    _rewrite(sheet, "owner", lambda text: text.split(",")[0])
    ranged = [n for n in range(sheet.width) if any(map(dialects.NOTION_RANGE.match, sheet.column(n)))]
    place = next((n for n in (*sheet.places.get("start", ()), *ranged) if n in ranged), None)
    if place is not None and (_is_free(sheet, "start") or sheet.places.get("start") == [place]):
        for field in (field for field in _DATES if sheet.places.get(field) == [place]):
            sheet.forget(field)
        sheet.assign("start", [place])
    else:
        _take(sheet, start="Date,Dates,Timeline")
    if "name" not in sheet and _is_free(sheet, "name") and (unread := sheet.unread()):
        # The title comes first, whatever it is called, unless another tool has numbered the rows.
        worded = [n for n in unread if sheet.header[n] or not "".join(sheet.column(n)).isdigit()]
        sheet.assign("name", (worded or unread)[:1])
    if "start" in sheet and (place is not None or not sheet.is_dated):
        ends = [[part.strip() for part in text.split("→")] for text in sheet["start"]]
        sheet.rewrite("start", [parts[0] for parts in ends])
        # One date is one day. The end of a range within a day is only a time.
        lasts = [parts[-1] if re.search(r"\d{4}", parts[-1]) else parts[0] for parts in ends]
        single = [
            len(parts) == 1 and bool(length) for parts, length in zip(ends, sheet["duration"], strict=True)
        ]
        lasts = ["" if has_length else last for last, has_length in zip(lasts, single, strict=True)]
        sheet.add("finish", sheet.title("start"), lasts)


def _page_titles(cell: str) -> str:
    """A relation lists titles, each with its page's address, or in older exports only the pages' files."""
    if len(cell) > 10_000 or not _NOTION_PATH.match(cell):
        return _NOTION_PAGE.sub("\n", cell).strip()
    return "\n".join(unquote(title) for title in _NOTION_PATH.findall(cell))


def _teamgantt(sheet: Sheet) -> None:
    _take(sheet, id="WBS #", outline_number="WBS #", name="Name / Title", owner="Resources,People Assigned")
    _rewrite(sheet, "owner", cells.first_resource)
    if _is_free(sheet, "milestone"):
        _take(sheet, milestone="Type")
        _rewrite(sheet, "milestone", lambda text: "yes" if text.casefold() == "milestone" else "no")


def _prefer_dates(sheet: Sheet) -> None:
    """An estimate is effort. Where a row has both its dates, they are the time that it takes."""
    ends = zip(sheet["start"], sheet["finish"], sheet["due"], strict=True)
    dated = [bool(start and (finish or due)) for start, finish, due in ends]
    both = [n for n, length in enumerate(sheet["duration"]) if length and dated[n]]
    if both and "duration" not in map(field_named, sheet.builder.options.columns):
        message = f'A row with two dates takes its length from them, and not from "{sheet.title("duration")}"'
        remedy = f'To go by that column: --column "duration={sheet.title("duration")}".'
        sheet.builder.note(sheet.lines[both[0]], "length-from-dates", message, remedy)
        for field in ("duration", "remaining"):
            sheet.rewrite(field, ["" if dated[n] else text for n, text in enumerate(sheet[field])])


def _day(sheet: Sheet, text: str) -> str:
    """Their times of day are when someone clicked, and not hours of work."""
    joined = sheet.builder.options.joins
    if text.casefold() in cells.PLACEHOLDERS:
        return ""
    if joined and re.fullmatch(r"2\d{3}-\d\d-\d\dT[\d:.]+(Z|\+00:00)", text):
        try:
            return date.isoformat(datetime.fromisoformat(text).astimezone(joined.zone))
        except ValueError:
            return text
    return _TIME_OF_DAY.sub("", text[:200])


def _take(sheet: Sheet, **headers: str) -> None:
    """Gives each field that has no filled column the first of those headers that is filled."""
    for field, names in headers.items():
        places = [n for name in names.split(",") for n in _places(sheet, name)]
        filled = [n for n in places if any(sheet.column(n))]
        if places and _is_free(sheet, field) and not any(sheet[field]):
            sheet.assign(field, (filled or places)[:1])


def _is_free(sheet: Sheet, field: str) -> bool:
    return field not in map(field_named, sheet.builder.options.columns)


def _places(sheet: Sheet, header: str) -> list[int]:
    return [n for n, each in enumerate(sheet.header) if header_key(each) == header_key(header)]


def _column(sheet: Sheet, header: str) -> list[str]:
    return next(map(sheet.column, _places(sheet, header)), [""] * len(sheet.lines))


def _rewrite(sheet: Sheet, field: str, change: Callable[[str], str]) -> None:
    if field in sheet:
        sheet.rewrite(field, [text and change(text) for text in sheet[field]])


_ADAPTERS = {
    dialects.LINEAR: _linear,
    dialects.AZURE_DEVOPS: _azure_devops,
    dialects.CLICKUP: _clickup,
    dialects.NOTION: _notion,
    dialects.TEAMGANTT: _teamgantt,
}
