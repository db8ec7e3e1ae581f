"""Columns that give one date several times over: as planned, as now expected, and as it came about."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from operator import itemgetter

from npi.formats.plans.table.cells import PLACEHOLDERS, SHEET_ERROR
from npi.formats.plans.table.columns import SAMPLE_ROWS, has_timing, is_given, share_of, take, undecided
from npi.formats.plans.table.header_hints import Version, hints, version_of
from npi.formats.plans.table.periods import is_span, is_time, kind_of, near_finish
from npi.formats.plans.table.row_names import listed_lines
from npi.formats.plans.table.sheet import Sheet
from npi.formats.plans.table.sheet_periods import quiet_periods
from npi.formats.plans.table.written_dates import AWAITED
from npi.model.dates import AmbiguousDateError
from npi.model.formatting import truncated_list

_UPDATE = re.compile(r"(?i)ww ?(\d\d?)\b")
_UNCHANGED = re.compile(r"(?i)same|no change|unchanged|on (track|plan|time)")
_DIGIT = re.compile(r"\d")
_DATE_FIELDS = ("start", "finish", "due", "forecast_start", "forecast_finish", "baseline_finish")
_MIN_STAGES = 3


def read_versions(sheet: Sheet) -> None:
    """Each row goes by its newest date, and its first finish is its baseline."""
    is_network = "duration" in sheet and "predecessors" in sheet
    if is_network or any(is_given(sheet, field) for field in (*_DATE_FIELDS, "deadline")):
        return
    ends = _versions(sheet)
    chosen: dict[str, list[int]] = {}
    for field, found in ends.items():
        planned = [place for version, place in found if version != Version.ACTUAL]
        is_revised = any(Version.PLAIN < version < Version.ACTUAL for version, _ in found)
        if field == "start" and len(ends.get("finish", ())) == 1 < len(planned):
            continue  # the old finish may lie before the new start
        if is_revised and (len(planned) > 1 or planned[0] in sheet.places.get(f"forecast_{field}", ())):
            chosen[_go_by_newest(sheet, field, planned)] = planned
        elif len(planned) > 1:
            continue
        if field == "finish" and planned and "start" not in ends and "start" not in sheet:
            take(sheet, "actual_finish", [place for version, place in found if version == Version.ACTUAL])
            if "due" not in sheet and (len(found) > 1 or _is_the_only_timing(sheet, planned[0])):
                take(sheet, "finish", planned)
    if "finish" in chosen and (before := min(chosen["finish"]) - 1) in undecided(sheet):
        is_start = share_of(sheet, before, is_time) > 0.6 and not hints(sheet.header[before], "finish")
        if is_start and not _early_rows(sheet, sheet.column(before), sheet["finish"]):
            take(sheet, "start", [] if version_of(sheet.header[before]) else [before])
    if chosen and sheet.is_dated:
        _restore_reversed_rows(sheet, chosen)


def _versions(sheet: Sheet) -> dict[str, list[tuple[Version, int]]]:
    """The columns of the start and of the finish, oldest first."""
    own = {n for field in _DATE_FIELDS for n in sheet.places.get(field, ())}
    own -= set(sheet.places.get("due", ()) if "finish" in sheet else ())
    has_end = "finish" in sheet or "due" in sheet  # beside one, an ETA may be that of a part
    ends: dict[str, list[tuple[Version, int]]] = defaultdict(list)
    newest = {n for n in sheet.unread() if sheet.header[n].lower() in ("eta", "latest") and not has_end}
    weeks = _weeks_of_updates(sheet)
    for place in sorted({*undecided(sheet), *own, *newest}, key=lambda n: (weeks.get(n, 0), n)):
        title = sheet.header[place]
        version = Version.FORECAST if place in newest else version_of(title)
        if version and _holds_dates(sheet, place):
            ends["start" if hints(title, "start") else "finish"].append((version, place))
    starts = sheet["start"] if len(ends.get("start", ())) == 1 else None
    for field, found in ends.items():
        found.sort(key=itemgetter(0))
        found[1:] = [
            (version, place)
            for version, place in found[1:]
            if not (Version.PLAIN < version < Version.ACTUAL)
            or not _is_another_date(sheet, place, starts if field == "finish" else None)
        ]
    return ends


def _weeks_of_updates(sheet: Sheet) -> dict[int, int]:
    """By column, of headers such as "WW08 update". WW01 comes after WW52."""
    weeks = {n: int(found[1]) for n, title in enumerate(sheet.header) if (found := _UPDATE.match(title))}
    last = max(weeks.values(), default=0)
    return {n: week + 53 * (0 < week < last - 35) for n, week in weeks.items()}


def _holds_dates(sheet: Sheet, place: int) -> bool:
    """A date that is not known yet, or whose formula is broken, says nothing either way."""
    dates = share_of(sheet, place, is_time)
    unknown = sum(share_of(sheet, place, each.fullmatch) for each in (AWAITED, SHEET_ERROR, _UNCHANGED))
    return dates > 0.6 * (1 - unknown)


def _is_another_date(sheet: Sheet, place: int, starts: list[str] | None) -> bool:
    """Today's date in every row, or the day on which a row was edited or its parts arrive."""
    column = sheet.column(place)
    filled = list(filter(is_time, column))
    if sheet.header[place].lower() == "current date" and len(set(filled)) == 1 < len(filled):
        return True
    return starts is not None and 2 * len(_early_rows(sheet, starts, column)) >= len(filled)


def _early_rows(sheet: Sheet, starts: list[str], finishes: list[str]) -> list[int]:
    """The rows that would finish before they start."""
    periods, early = quiet_periods(sheet, filter(is_time, {*starts, *finishes})), []
    for row, (start, finish) in enumerate(zip(starts, finishes, strict=True)):
        with suppress(AmbiguousDateError):  # it is asked about later
            first = periods.of(start, sheet.builder.options.today)
            if first and (last := periods.of(finish, near_finish(first))) and last.last < first.first:
                early.append(row)
    return early


def _restore_reversed_rows(sheet: Sheet, chosen: dict[str, list[int]]) -> None:
    """A row may have only one of its dates revised."""
    end = sheet.end_field
    first = {
        field: sheet.column(chosen[field][0]) if field in chosen else sheet[field] for field in ("start", end)
    }
    rows = set(_early_rows(sheet, sheet["start"], sheet[end])) - set(_early_rows(sheet, *first.values()))
    if rows := {n for n in rows if all(column[n] for column in first.values())}:
        for field, column in first.items():
            sheet.rewrite(field, [column[n] if n in rows else text for n, text in enumerate(sheet[field])])
        _warn(sheet, rows, "By its newest dates a row finishes before it starts", "Revise both of its dates.")


def _warn(sheet: Sheet, rows: Iterable[int], fault: str, remedy: str) -> None:
    if lines := sorted(sheet.lines[n] for n in rows):
        message = f"{fault}, so it goes by an older date ({listed_lines(lines)})"
        sheet.builder.warn(lines[0], "older-date", message, remedy)


def _is_the_only_timing(sheet: Sheet, place: int) -> bool:
    """A POR whose forecast is still empty."""
    others = (n for n in sheet.unread() if n != place)
    is_alone = not any(
        share_of(sheet, n, is_span) > 0.3 or hints(sheet.header[n], "duration") for n in others
    )
    is_bare = not hints(sheet.header[place], "finish") and version_of(sheet.header[place]) != Version.PLAIN
    return is_alone and is_bare and not has_timing(sheet) and not sheet.timeline


def _go_by_newest(sheet: Sheet, field: str, places: list[int]) -> str:
    """Returns the field that it fills."""
    columns = map(sheet.column, reversed(places))
    rows = [
        [text for text in row if text.casefold() not in PLACEHOLDERS and not _UNCHANGED.fullmatch(text)]
        for row in zip(*columns, strict=True)
    ]
    # With no date at all, a mistyped one is an error, and a remark such as "on track" is none.
    newest = [next(filter(is_time, row), "") or next(filter(_DIGIT.search, row), "") for row in rows]
    passed = (n for n, row in enumerate(rows) if is_time(newest[n]) and next(filter(None, row)) != newest[n])
    _warn(sheet, passed, f"A row's newest {field} is not a date", "Write it like 2027-03-01.")
    first, last = sheet.title_at(places[0]), sheet.title_at(places[-1])
    is_due = sheet.places.get("due", [-1])[0] in places
    for other in _DATE_FIELDS:
        if sheet.places.get(other, [-1])[0] in places:
            sheet.forget(other)
    sheet.add("due" if is_due else field, last, newest, sources=places)
    message = f'The column "{last}" is read as the {field}'
    if len(places) > 1:
        older = truncated_list([f'"{sheet.title_at(place)}"' for place in reversed(places[:-1])])
        message += f", and {older} where it has no date"
        kinds = set(map(kind_of, filter(None, sheet.column(places[0]))))
        if field == "finish" and kinds == {"date"} and "baseline_finish" not in sheet:
            sheet.assign("baseline_finish", places[:1])
    remedy = f'To go by another: --column "{field}={first}".'
    sheet.builder.note(sheet.table.header_line, "guessed-column", message, remedy)
    return "due" if is_due else field


def ask_of_stages(sheet: Sheet, places: list[int]) -> bool:
    """Under headers such as EVT, DVT and PVT, a row has a date for each stage, and no start and finish."""
    titles = [sheet.header[place] for place in places]
    rows = [row for row in zip(*(sheet.column(n, SAMPLE_ROWS) for n in places), strict=True) if all(row)]
    is_rising = rows and all(list(row) == sorted(set(row)) for row in rows)
    is_named = any(hints(title, field) for title in titles for field in ("start", "finish"))
    is_named |= any(title.lower() in ("in", "open", "opened") for title in titles[:1])
    if len(places) < _MIN_STAGES or not is_rising or is_named or not all(titles) or is_given(sheet, "finish"):
        return False
    listed = truncated_list([f'"{title}"' for title in titles])
    message = f"Each row has a date under each of {listed}, but a task has only a start and a finish"
    remedy = 'Which are they? Give --column "start=HEADER" and --column "finish=HEADER", or each date a row.'
    sheet.builder.error(sheet.table.header_line, "ambiguous-columns", message, remedy)
    return True
