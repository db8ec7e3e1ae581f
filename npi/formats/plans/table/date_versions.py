"""Columns that give one date several times over: as planned, as now expected, and as it came about."""

from collections import defaultdict

from npi.formats.plans.table.columns import SAMPLE_ROWS, has_timing, is_given, share_of, take, undecided
from npi.formats.plans.table.header_hints import Version, hints, version_of
from npi.formats.plans.table.periods import is_span, is_time, kind_of
from npi.formats.plans.table.sheet import Sheet
from npi.model.formatting import truncated_list

_DATE_FIELDS = ("start", "finish", "due", "forecast_start", "forecast_finish", "baseline_finish")
_MIN_STAGES = 3


def read_versions(sheet: Sheet) -> None:
    """Each row goes by its newest date, and its first finish is its baseline."""
    is_network = "duration" in sheet and "predecessors" in sheet
    if is_network or any(is_given(sheet, field) for field in (*_DATE_FIELDS, "deadline")):
        return
    own = {n for field in _DATE_FIELDS for n in sheet.places.get(field, ())}
    own -= set(sheet.places.get("due", ()) if "finish" in sheet else ())
    ends: dict[str, list[tuple[Version, int]]] = defaultdict(list)
    for place in sorted({*undecided(sheet), *own}):
        if (version := version_of(sheet.header[place])) and share_of(sheet, place, is_time) > 0.6:
            ends["start" if hints(sheet.header[place], "start") else "finish"].append((version, place))
    for field, found in ends.items():
        planned = [place for version, place in sorted(found) if version != Version.ACTUAL]
        is_revised = any(Version.PLAIN < version < Version.ACTUAL for version, _ in found)
        if field == "start" and len(ends.get("finish", ())) == 1 < len(planned):
            continue  # the old finish may lie before the new start
        if is_revised and (len(planned) > 1 or planned[0] in sheet.places.get(f"forecast_{field}", ())):
            _go_by_newest(sheet, field, planned)
        elif len(planned) > 1:
            continue
        if field == "finish" and planned and "start" not in ends and "start" not in sheet:
            take(sheet, "actual_finish", [place for version, place in found if version == Version.ACTUAL])
            if "due" not in sheet and (len(found) > 1 or _is_the_only_timing(sheet, planned[0])):
                take(sheet, "finish", planned)


def _is_the_only_timing(sheet: Sheet, place: int) -> bool:
    """A POR whose forecast is still empty."""
    others = (n for n in sheet.unread() if n != place)
    is_alone = not any(
        share_of(sheet, n, is_span) > 0.3 or hints(sheet.header[n], "duration") for n in others
    )
    is_bare = not hints(sheet.header[place], "finish") and version_of(sheet.header[place]) != Version.PLAIN
    return is_alone and is_bare and not has_timing(sheet) and not sheet.timeline


def _go_by_newest(sheet: Sheet, field: str, places: list[int]) -> None:
    rows = zip(*map(sheet.column, reversed(places)), strict=True)
    newest = [next(filter(is_time, row), "") or next(filter(None, row), "") for row in rows]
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


def ask_of_stages(sheet: Sheet, places: list[int]) -> bool:
    """Under headers such as EVT, DVT and PVT, a row has a date for each stage, and no start and finish."""
    titles = [sheet.header[place] for place in places]
    rows = [row for row in zip(*(sheet.column(n, SAMPLE_ROWS) for n in places), strict=True) if all(row)]
    is_rising = rows and all(list(row) == sorted(set(row)) for row in rows)
    is_named = any(hints(title, field) for title in titles for field in ("start", "finish"))
    is_named |= any(title.lower() in ("in", "open") for title in titles[:1])
    if len(places) < _MIN_STAGES or not is_rising or is_named or not all(titles) or is_given(sheet, "finish"):
        return False
    listed = truncated_list([f'"{title}"' for title in titles])
    message = f"Each row has a date under each of {listed}, but a task has only a start and a finish"
    remedy = 'Which are they? Give --column "start=HEADER" and --column "finish=HEADER", or each date a row.'
    sheet.builder.error(sheet.table.header_line, "ambiguous-columns", message, remedy)
    return True
