"""Matches the columns of a typed table that have no usual header, by their words and their cells."""

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import compress, islice

from npi.formats.plans.table import cells, fields
from npi.formats.plans.table.bars import name_by_bars, read_bars
from npi.formats.plans.table.header_hints import LEFT_TO_COMPLETE, OTHER_SENSES, hints
from npi.formats.plans.table.periods import UNITS, ends_of, is_span, is_time, kind_of, numbered
from npi.formats.plans.table.sheet import TIMING, Sheet
from npi.formats.plans.table.timeline import Timeline
from npi.formats.plans.table.written_dates import split_ranges
from npi.model.dates import Dates

_SECOND_CHOICE = re.compile(r"\b(baseline\d*|actual|real|r[ée]el(le)?|ist|faktisk)\b|実績|实际|실제")
_WHEN = re.compile(
    r"\b(dates?|when|timeline|timeframe|time frame|schedule|period|fecha|datum|data|thời gian)\b"
)
_DATE = re.compile(r"(?i)(planned |scheduled )?(dates?|day|when|fecha|datum|data)")
_READ_AGAIN = ("baseline_finish", "deadline", "actual_start", "actual_finish")
"""Where a table has no other dates, these are its plan."""
_TASK = re.compile(r"(tasks?|activit(y|ies))( (for|to) .*)?")
_SAMPLE = 200
_MIN_NAME_LENGTH = 4
"""Shorter ids, such as A and B1, do not serve as names."""


def guess_columns(sheet: Sheet) -> None:
    _drop_misfits(sheet)
    _take(sheet, "status", [n for n in sheet.unread() if sheet.header[n].casefold() == "state"])
    if sheet.unread() or not has_timing(sheet) or not any(field in sheet for field in ("id", "name")):
        _guess_dates(sheet)
        if "duration" not in sheet and (
            not sheet.is_dated or _share(sheet, sheet.places["start"][0], kind_of) < 0.5
        ):
            _guess_duration(sheet)
        _guess_links(sheet)
        _guess_name(sheet)
    is_network = any(sheet["duration"]) and any(sheet["predecessors"])
    # Lengths and links place their own bars, but only the band says on which day they begin.
    timeline, has_starts = sheet.timeline, any(sheet["start"]) or _is_given(sheet, "start")
    if (
        timeline
        and not _is_given(sheet, "start")
        and sum(sheet.timed()) == 1
        and sum(map(bool, sheet["name"])) > 3
    ):
        has_starts = any(sheet["finish"]) or any(sheet["duration"])  # else only the first was filled in
    if timeline and not _is_given(sheet, "start") and not any(any(sheet[field]) for field in TIMING[1:]):
        has_starts &= not all(map(_is_count, filter(None, sheet["start"])))  # only its bars have ends
    has_names = "id" in sheet or ("name" in sheet and _is_given(sheet, "name"))
    if timeline and not has_starts and not has_names:
        _guess_names_in_bars(sheet, timeline)
    if timeline and not has_starts and (not is_network or timeline.scales[0].kind == "date"):
        read_bars(sheet, timeline)
    if not has_timing(sheet):
        _guess_counts_with_no_header(sheet)
    if not has_timing(sheet):
        _guess_one_date(sheet)
        _guess_name(sheet)


def _guess_names_in_bars(sheet: Sheet, timeline: Timeline) -> None:
    builder, groups = sheet.builder, sheet.title("name")
    name_by_bars(sheet, timeline)
    if groups and groups != sheet.title("name"):
        builder.diagnostics[:] = [each for each in builder.diagnostics if each.remedy != _undoing("name")]
        message = f'The words in the bars name the tasks, and "{groups}" does not'
        builder.note(
            sheet.table.header_line, "guessed-column", message, f'If it does: --column "name={groups}".'
        )


def _guess_counts_with_no_header(sheet: Sheet) -> None:
    """Between the names and a band that counts its columns stand each bar's first column and its length."""
    if (
        "name" not in sheet
        or not sheet.timeline
        or all(each.kind != "number" for each in sheet.timeline.scales)
    ):
        return
    pair = [sheet.name_place + n for n in (1, 2)]
    if all(n in sheet.unread() and not sheet.header[n] and _share(sheet, n, _is_count) > 0.8 for n in pair):
        _take(sheet, "start", pair[:1])
        _take(sheet, "duration", pair[1:])


def _guess_duration(sheet: Sheet) -> None:
    """A column of weeks or dates says more than one of points."""
    headed = [n for n in _headed(sheet, "duration") if not _is_second_choice(sheet, n)]
    if headed and cells.unit_in(sheet.header[headed[0]]) in cells.NO_FIXED_LENGTH and not has_timing(sheet):
        _guess_one_date(sheet)
    if not (sheet.is_dated and sheet.title("start") == sheet.title("finish")):
        with_units = [n for n in _undecided(sheet) if _share(sheet, n, cells.states_its_unit) > 0.6]
        found = headed or [n for n in with_units if not _is_second_choice(sheet, n)]
        _take(sheet, "duration", found or _lengths_beside_starts(sheet))


def _lengths_beside_starts(sheet: Sheet) -> list[int]:
    """Starts alone make no plan, so the numbers after them are lengths if a unit or a chart says so."""
    if "start" not in sheet or sheet.is_dated:
        return []
    after = [
        n for n in _undecided(sheet) if n > sheet.places["start"][0] and _share(sheet, n, _is_number) > 0.8
    ]
    after = [n for n in after if not _is_second_choice(sheet, n) and "%" not in "".join(sheet.column(n))]
    counted = [n for n in after if cells.unit_in(sheet.header[n]) in ("d", "ed", "w", "mo")]
    if counted or not sheet.styles.has_bar_chart:
        return counted
    if len(after) > 1 and all("0" in sheet.column(n) for n in after):  # the chart stacks them
        rows = zip(*map(sheet.column, after), strict=True)
        sums = [f"{sum(found.number for found in map(numbered, row) if found) or ''}" for row in rows]
        sheet.add("duration", " + ".join(map(sheet.title_at, after)), sums)
    return [n for n in after if n - 1 in sheet.places["start"]]


def has_timing(sheet: Sheet) -> bool:
    return any(any(sheet[field]) for field in ("duration", "start", "finish", "due") if field in sheet)


def _is_given(sheet: Sheet, field: str) -> bool:
    return field in map(fields.field_named, sheet.builder.options.columns)


def _share(sheet: Sheet, place: int, fits: Callable[[str], object]) -> float:
    """Of the column's first cells, leaving out blanks and words such as "n/a"."""
    texts = (text for text in sheet.column(place, 5 * _SAMPLE) if text)
    sample = [text for text in islice(texts, _SAMPLE) if text.casefold() not in cells.PLACEHOLDERS]
    return sum(bool(fits(text)) for text in sample) / len(sample) if sample else 0


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[\d.,\s%+-]+", text))


def _is_text(text: str) -> bool:
    return len(text) > 1 and not _is_number(text) and not kind_of(text) and not ends_of(text)


def _drop_misfits(sheet: Sheet) -> None:
    """A usual header above cells of another kind, such as "Progress" above "Not started"."""
    if _guessed(sheet, "id") is not None and not any(sheet["id"]):
        sheet.forget("id")
    if (place := _guessed(sheet, "percent_complete")) is not None and _share(sheet, place, _is_text) > 0.5:
        sheet.forget("percent_complete")
        sheet.places.setdefault("status", [place])
    if (place := _guessed(sheet, "duration")) is not None and _share(sheet, place, is_span) > 0.5:
        sheet.forget("duration")
    if sheet.timeline and _guessed(sheet, "start") == 0 and _share(sheet, 0, _is_text) > 0.9:
        sheet.forget("start")  # it is the title of the band, above the names
    for field in ("actual_start", "actual_finish", "baseline_finish"):
        if (place := _guessed(sheet, field)) is not None and _share(sheet, place, _is_count) > 0.5:
            sheet.forget(field)
    if not (sheet.is_dated or sheet.timeline):
        return
    named = {text.casefold() for text in (*sheet["id"], *sheet["name"])}

    def is_remark(text: str) -> bool:
        parts = [part.strip() for part in re.split(r"[,;\n]", text.casefold())]
        return " " in text and named.isdisjoint(parts) and not re.match(r"\W*\w{0,4}\W?\d", text)

    if (place := _guessed(sheet, "predecessors")) is not None and _share(sheet, place, is_remark) > 0.5:
        sheet.forget("predecessors")
        message = f'"{sheet.title_at(place)}" holds remarks that name no row, so it links none'
        sheet.builder.warn(
            sheet.table.header_line, "unknown-link", message, "Write the ids or names of rows."
        )
    place = _guessed(sheet, "parent") if sheet.is_dated else None
    if place is not None and _share(sheet, place, lambda text: text.casefold() in named) < 0.5:
        sheet.forget("parent")


def _is_period(text: str) -> bool:
    return bool(kind_of(text) or ends_of(text))


def _is_count(text: str) -> bool:
    return kind_of(text) in ("number", "numbered")


def _guessed(sheet: Sheet, field: str) -> int | None:
    return sheet.places[field][0] if field in sheet and not _is_given(sheet, field) else None


def _is_second_choice(sheet: Sheet, place: int) -> bool:
    return bool(_SECOND_CHOICE.search(fields.header_words(sheet.header[place])))


def _guess_dates(sheet: Sheet) -> None:
    is_network = "duration" in sheet and ("predecessors" in sheet or bool(_headed(sheet, "predecessors")))
    again = [n for field in _READ_AGAIN for n in sheet.places.get(field, ())]
    for field in ("start", "finish"):
        if any(sheet[field]) or (field == "finish" and ("due" in sheet or "start" not in sheet)):
            continue
        counts = not is_network and (
            field == "start" or _share(sheet, sheet.places["start"][0], is_time) < 0.5
        )
        headed = [n for n in sorted({*sheet.unread(), *again}) if hints(sheet.header[n], field)]
        headed = [
            n for n in headed if field == "start" or not LEFT_TO_COMPLETE.search(sheet.header[n].lower())
        ]
        found = [n for n in headed if _share(sheet, n, kind_of if counts else is_time) > 0.5]
        if field == "finish" and counts:
            found = [n for n in found if _comes_first(sheet, sheet.places["start"][0], n)]
        if "duration" in sheet and (field == "start" or is_network):
            found = [n for n in found if n not in again and not _is_second_choice(sheet, n)]
        found.sort(key=lambda n: ("actual" in sheet.header[n].lower(), _is_second_choice(sheet, n)))
        _take(sheet, field, [n for n in found if _is_time_beside_counts(sheet, n, found)] or found)
    if not is_network and not sheet.is_dated:
        _guess_dates_by_cells(sheet)


def _is_time_beside_counts(sheet: Sheet, place: int, others: list[int]) -> bool:
    """A start date says more than the days since the start, from which a chart draws its bars."""
    return _share(sheet, place, is_time) > 0.5 and _is_second_choice(sheet, place) == _is_second_choice(
        sheet, others[0]
    )


def _guess_dates_by_cells(sheet: Sheet) -> None:
    places = [*sheet.places.get("start", ()), *_undecided(sheet)]
    ranges = [n for n in places if _share(sheet, n, lambda text: not kind_of(text) and is_span(text)) > 0.3]
    if ranges and not _is_given(sheet, "finish"):
        _take(sheet, "start", ranges)
        split_ranges(sheet, ranges[0])
        return
    _guess_other_end(sheet)
    if not sheet.is_dated and ("duration" not in sheet or "start" not in sheet):
        dated = [n for n in places if _share(sheet, n, is_time) > 0.6 and not _is_second_choice(sheet, n)]
        filled = {n: sum(map(bool, sheet.column(n, _SAMPLE))) for n in dated}
        dated = [n for n in dated if 3 * filled[n] > max(filled.values())]  # not a stray cell
        if (
            len(dated) > 1
            and not hints(sheet.header[dated[0]], "finish")
            and _comes_first(sheet, dated[0], dated[1])
        ):
            if _guessed(sheet, "start") not in (dated[0], None) and not _is_given(sheet, "finish"):
                sheet.forget("start")  # it holds the periods from which the bars are drawn
            _take(sheet, "start", dated[:1])
            _take(sheet, "finish", dated[1:])
        elif len(dated) == 1 and dated[0] + 1 in sheet.unread() and sheet.styles.has_bar_chart:
            _take(sheet, "start", dated if _share(sheet, dated[0] + 1, _is_count) > 0.8 else [])
        elif len(dated) == 1 and "duration" in sheet and _DATE.fullmatch(sheet.header[dated[0]]):
            _take(sheet, "start", dated)


def _guess_other_end(sheet: Sheet) -> None:
    """The column of dates beside a start or a finish, whatever its header's language or spelling."""
    for known, field, step in (("start", "finish", 1), ("finish", "start", -1)):
        if known in sheet and field not in sheet:
            own = sheet.places[known][0]
            beside = own + step
            is_free = beside in _undecided(sheet) and not _is_second_choice(sheet, beside)
            is_free = is_free and not hints(sheet.header[beside], known)
            if (
                is_free
                and _share(sheet, beside, is_time) > 0.6
                and _comes_first(sheet, *sorted((own, beside)))
            ):
                _take(sheet, field, [beside])


def _undecided(sheet: Sheet) -> list[int]:
    return [n for n in sheet.unread() if not OTHER_SENSES.search(fields.header_words(sheet.header[n]))]


def _comes_first(sheet: Sheet, one: int, other: int) -> bool:
    pairs = list(zip(sheet.column(one, _SAMPLE), sheet.column(other, _SAMPLE), strict=True))
    dates, ordered = Dates((text for pair in pairs for text in pair if text), None), []
    for first, second in pairs:
        with suppress(ValueError):
            if (low := numbered(first)) and (high := numbered(second)):
                ordered.append(low.number <= high.number)
                continue
            ordered.append(dates.parse(first).toordinal() <= dates.parse(second).toordinal())
    return sum(ordered) >= 0.8 * len(ordered)


def _guess_one_date(sheet: Sheet) -> None:
    """A list of milestones, or of what is done in which week."""
    for place in (*sheet.places.get("deadline", ()), *_undecided(sheet)):
        words = fields.header_words(sheet.header[place])
        counts = not UNITS.keys().isdisjoint(word for word in words.split() if len(word) > 1)
        if words == "year" and _share(sheet, place, _is_count) > 0.8 and not _is_given(sheet, "finish"):
            _take(sheet, "start", [place])
            split_ranges(sheet, place)
            for field in ("start", "finish"):
                sheet.rewrite(field, [f"Year {text}" if text.isdecimal() else text for text in sheet[field]])
            return None
        if not (counts or _WHEN.search(words) or hints(words, "finish")) or _is_given(sheet, "finish"):
            continue
        if _share(sheet, place, lambda text: kind_of(text) in ("date", "day and month")) > 0.5:
            return _take(sheet, "finish", [place])
        if _share(sheet, place, _is_period if counts else is_span) > 0.5:
            _take(sheet, "start", [place])
            return split_ranges(sheet, place)
    return None


def _guess_name(sheet: Sheet) -> None:
    if _is_given(sheet, "name") or not (has_timing(sheet) or sheet.timeline):
        return
    if "name" in sheet:
        place = sheet.name_place
        twins = [n for n in sheet.unread() if sheet.header[n] == sheet.header[place]]
        if twins or (_share(sheet, place, _is_number) > 0.8 and "predecessors" not in sheet):
            others = twins or [*sheet.places.get("notes", ()), *_headed(sheet, "name")]
            sheet.assign("name", [max([place, *others], key=lambda n: _variety(sheet, n))])
        elif tasks := _tasks_beside_people(sheet, place):
            sheet.forget("name")
            _take(sheet, "name", tasks)
            _take(sheet, "owner", [place])
        elif sheet.is_dated and (fuller := _fuller_names(sheet, place)):
            sheet.forget("name")
            _take(sheet, "name", fuller)
        return
    is_drawn = sheet.is_dated or sheet.timeline
    if "id" in sheet and _share(sheet, sheet.places["id"][0], _is_number) < 0.5 and not is_drawn:
        hinted = [n for n in _headed(sheet, "name") if not fields.usual_field(sheet.header[n])]
        if all(len(text) < _MIN_NAME_LENGTH for text in sheet["id"]):
            _take(sheet, "name", hinted)
        return
    if sheet.timeline and not sheet.timeline.columns.start:
        return  # no column lies before the bars
    spare = [n for field in ("notes", "phase") for n in sheet.places.get(field, ())]
    texts = [n for n in sorted({*sheet.unread(), *spare}) if _variety(sheet, n)]
    plain = [n for n in texts if not OTHER_SENSES.search(fields.header_words(sheet.header[n]))]
    headed = [n for n in texts if hints(sheet.header[n], "name")]
    # One header may span the tasks' numbers and their names.
    headed += [
        n + 1
        for n in headed
        if n + 1 in texts and not sheet.header[n + 1] and _share(sheet, n, _is_number) > 0.5
    ]
    likely = headed or (plain or texts)[:3]
    most = max((_variety(sheet, n) for n in likely), default=0)
    _take(sheet, "name", [n for n in likely if _variety(sheet, n) >= 0.7 * most])
    if sheet.places.get("notes") == sheet.places.get("name"):
        sheet.forget("notes")


def _tasks_beside_people(sheet: Sheet, place: int) -> list[int]:
    """Beside a wordier "Task", a bare "Name" is that of whoever does it."""

    def words(n: int) -> int:
        return len(" ".join(set(sheet.column(n, _SAMPLE))).split())

    if fields.header_key(sheet.header[place]) != "name" or "predecessors" in sheet:
        return []
    tasks = (n for n in sheet.unread() if _TASK.fullmatch(fields.header_words(sheet.header[n])))
    return [n for n in tasks if words(n) > words(place)]


def _fuller_names(sheet: Sheet, place: int) -> list[int]:
    """Beside "Activity" and "Task", the rows that have dates may go by "Subtask"."""
    timed = sheet.timed()[:_SAMPLE]

    def share(n: int) -> float:
        return sum(map(bool, compress(sheet.column(n, _SAMPLE), timed))) / max(1, sum(timed))

    return [n for n in _headed(sheet, "name") if share(place) < 0.5 and share(n) > 0.8 and _variety(sheet, n)]


def _variety(sheet: Sheet, place: int) -> int:
    return sum(map(_is_text, set(sheet.column(place, _SAMPLE))))


def _guess_links(sheet: Sheet) -> None:
    links = sheet.places.get("predecessors") or _headed(sheet, "predecessors")[:1]
    if not links or ("id" in sheet and "predecessors" in sheet and not _headed(sheet, "name")):
        return
    named = {word.strip() for cell in set(sheet.column(links[0])) for word in re.split("[,;]", cell)} - {""}
    if "id" in sheet and not _is_given(sheet, "name") and named.isdisjoint((*sheet["id"], *sheet["name"])):
        _take_linked_names(sheet, named)
    if "id" not in sheet and named.isdisjoint(sheet["name"]):
        words = {word for word in named if not word.isdigit()} - cells.PLACEHOLDERS
        _take(sheet, "id", [n for n in sheet.unread() if n != links[0] and _has_ids(sheet.column(n), words)])
        if 0 in sheet.unread() and _numbers_the_tasks(sheet, named):
            _take(sheet, "id", [0])
    # A column of remarks, such as "External dependencies", names no row.
    rows = {*sheet["id"], *sheet["name"]}
    if 10 * sum(word in rows or word[0].isdigit() for word in named) > len(named):
        _take(sheet, "predecessors", links)


def _take_linked_names(sheet: Sheet, linked_to: set[str]) -> None:
    headed = _headed(sheet, "name")
    if found := [n for n in headed if 2 * len(linked_to.intersection(sheet.column(n))) > len(linked_to)]:
        sheet.forget("name")
        _take(sheet, "name", found)


def _has_ids(column: list[str], linked_to: set[str]) -> bool:
    ids = list(filter(None, column))
    is_full = len(ids) == len(column) or (
        2 * len(ids) > len(column) and 2 * len(linked_to.intersection(ids)) > len(linked_to)
    )
    return is_full and len(set(ids)) == len(ids) and not linked_to.isdisjoint(ids)


def _numbers_the_tasks(sheet: Sheet, linked_to: set[str]) -> bool:
    """The first column counts 1, 2, 3 past headings and blank rows, and so differs from the rows' numbers."""
    counted = [(text, row) for text, row in zip(sheet.column(0), sheet.numbers, strict=True) if text]
    return (
        [text for text, _ in counted] == [str(n) for n in range(1, len(counted) + 1)]
        and any(int(text) != row for text, row in counted)
        and all(int(word) <= len(counted) for word in linked_to if word.isdecimal() and len(word) < 10)
    )


def _headed(sheet: Sheet, field: str) -> list[int]:
    return [n for n in sheet.unread() if hints(sheet.header[n], field)]


def _take(sheet: Sheet, field: str, columns: list[int]) -> None:
    if not columns or _is_given(sheet, field) or (field in sheet and any(sheet[field])):
        return
    if sheet.places.get("deadline") == columns[:1]:
        sheet.forget("deadline")
    sheet.assign(field, columns[:1])
    message = f'The column "{sheet.title(field)}" is read as the {field}'
    sheet.builder.note(sheet.table.header_line, "guessed-column", message, _undoing(field))


def _undoing(field: str) -> str:
    return f'If it is not: --column "{field}=".'
