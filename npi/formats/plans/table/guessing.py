"""Matches the columns of a typed table that have no usual header, by their words and their cells."""

import re
from contextlib import suppress

from npi.formats.plans.table import cells, fields
from npi.formats.plans.table.bars import name_by_bars, read_bars
from npi.formats.plans.table.columns import (
    SAMPLE_ROWS,
    has_timing,
    headed_as,
    is_given,
    is_number,
    is_text,
    share_of,
    take,
    undecided,
    undoing,
)
from npi.formats.plans.table.date_versions import ask_of_stages, read_versions
from npi.formats.plans.table.header_hints import LEFT_TO_COMPLETE, hints, may_be_a_length
from npi.formats.plans.table.name_column import guess_name, has_numbers_for_names, take_milestone_codes
from npi.formats.plans.table.periods import (
    DAY_KINDS,
    UNITS,
    ends_of,
    is_span,
    is_time,
    is_week_and_day,
    kind_of,
    numbered,
)
from npi.formats.plans.table.sheet import TIMING, Sheet
from npi.formats.plans.table.timeline import Timeline
from npi.formats.plans.table.written_dates import split_ranges
from npi.model.dates import Dates

_SECOND_CHOICE = re.compile(r"\b(baseline\d*|actual|real|r[ée]el(le)?|ist|faktisk)\b|実績|实际|실제")
_WHEN = re.compile(
    r"^milestone$|\b(dates?|when|timeline|timeframe|time frame|schedule|period|fecha|datum|data|thời gian"
    r"|日期|日付|날짜)\b"
)
_FINISHED = re.compile(r"(actual |date )?(finished|completed|ended)( on| date)?|actual completion( date)?")
_DATE = re.compile(r"(?i)(planned |scheduled )?(dates?|day|when|fecha|datum|data)")
_ORDER_DATE = re.compile(r"(?i)(order|po) date")
_LENGTH = re.compile(r"\d[^%]*")
_READ_AGAIN = ("baseline_finish", "deadline", "actual_start", "actual_finish")
"""Where a table has no other dates, these are its plan."""


def guess_columns(sheet: Sheet) -> None:
    _drop_misfits(sheet)
    take_milestone_codes(sheet)
    read_versions(sheet)
    take(sheet, "status", [n for n in sheet.unread() if sheet.header[n].casefold() == "state"])
    is_named = any(field in sheet for field in ("id", "name")) and not has_numbers_for_names(sheet)
    if sheet.unread() or not has_timing(sheet) or not is_named:
        _guess_dates(sheet)
        if "duration" not in sheet and (
            not sheet.is_dated or share_of(sheet, sheet.places["start"][0], kind_of) < 0.5
        ):
            _guess_duration(sheet)
            if "duration" in sheet and "start" not in sheet:
                _guess_dates(sheet)  # a lone Date means more beside lengths
        _guess_links(sheet)
        guess_name(sheet)
    is_network = any(sheet["duration"]) and any(sheet["predecessors"])
    # Lengths and links place their own bars, but only the band says on which day they begin.
    timeline, has_starts = sheet.timeline, any(sheet["start"]) or is_given(sheet, "start")
    if (
        timeline
        and not is_given(sheet, "start")
        and sum(sheet.timed()) == 1
        and sum(map(bool, sheet["name"])) > 3
    ):
        has_starts = any(sheet["finish"]) or any(sheet["duration"])  # else only the first was filled in
    if timeline and not is_given(sheet, "start") and not any(any(sheet[field]) for field in TIMING[1:]):
        has_starts &= not all(map(_is_count, filter(None, sheet["start"])))  # only its bars have ends
    has_names = "id" in sheet or ("name" in sheet and is_given(sheet, "name"))
    if timeline and not has_starts and not has_names:
        _guess_names_in_bars(sheet, timeline)
    if timeline and not has_starts and (not is_network or timeline.scales[0].kind == "date"):
        read_bars(sheet, timeline)
    if not has_timing(sheet):
        _guess_counts_with_no_header(sheet)
    if not has_timing(sheet):
        _guess_one_date(sheet)
        guess_name(sheet)
    take(sheet, "owner", [n for n in sheet.unread() if fields.header_key(sheet.header[n]) in ("pic", "who")])
    sheet.forget("forecast_start")  # otherwise they are read only in npi's own export
    sheet.forget("forecast_finish")


def _guess_names_in_bars(sheet: Sheet, timeline: Timeline) -> None:
    builder, groups = sheet.builder, sheet.title("name")
    name_by_bars(sheet, timeline)
    if groups and groups != sheet.title("name"):
        builder.diagnostics[:] = [each for each in builder.diagnostics if each.remedy != undoing("name")]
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
    if all(n in sheet.unread() and not sheet.header[n] and share_of(sheet, n, _is_count) > 0.8 for n in pair):
        take(sheet, "start", pair[:1])
        take(sheet, "duration", pair[1:])


def _guess_duration(sheet: Sheet) -> None:
    """A column of weeks or dates says more than one of points."""
    headed = [n for n in headed_as(sheet, "duration") if not _is_second_choice(sheet, n)]
    if headed and cells.unit_in(sheet.header[headed[0]]) in cells.NO_FIXED_LENGTH and not has_timing(sheet):
        _guess_one_date(sheet)
    if not (sheet.is_dated and sheet.title("start") == sheet.title("finish")):
        with_units = [n for n in undecided(sheet) if share_of(sheet, n, cells.states_its_unit) > 0.6]
        found = headed or [n for n in with_units if not _is_second_choice(sheet, n)]
        take(sheet, "duration", found or _lengths_beside_starts(sheet) or _doubtful_lengths(sheet))


def _doubtful_lengths(sheet: Sheet) -> list[int]:
    """Only where no date says when a row is over."""
    dated = (n for n in sheet.unread() if not _ORDER_DATE.fullmatch(sheet.header[n]))
    if any(any(sheet[field]) for field in ("finish", "due", "deadline")) or any(
        share_of(sheet, n, is_span) > 0.3 for n in dated
    ):
        return []
    headed = (n for n in sheet.unread() if may_be_a_length(sheet.header[n]))
    return [n for n in headed if share_of(sheet, n, _LENGTH.fullmatch) > 0.6]


def _lengths_beside_starts(sheet: Sheet) -> list[int]:
    """Starts alone make no plan, so the numbers after them are lengths if a unit or a chart says so."""
    if "start" not in sheet or sheet.is_dated:
        return []
    after = [
        n for n in undecided(sheet) if n > sheet.places["start"][0] and share_of(sheet, n, is_number) > 0.8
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


def _drop_misfits(sheet: Sheet) -> None:
    """A usual header above cells of another kind, such as "Progress" above "Not started"."""
    if (place := _guessed(sheet, "id")) is not None and (
        not any(sheet["id"]) or (sheet.timeline and place in sheet.timeline.columns)
    ):
        sheet.forget("id")
    if (place := _guessed(sheet, "percent_complete")) is not None and share_of(sheet, place, is_text) > 0.5:
        sheet.forget("percent_complete")
        sheet.places.setdefault("status", [place])
    if (place := _guessed(sheet, "duration")) is not None and share_of(sheet, place, is_span) > 0.5:
        sheet.forget("duration")
    for field in ("start", "duration") if sheet.timeline else ():
        if (
            _guessed(sheet, field) == 0
            and share_of(sheet, 0, lambda text: is_text(text) or text.isalpha()) > 0.9
        ):
            sheet.forget(field)  # it is the title of the band, above the names
    for field in ("actual_start", "actual_finish", "baseline_finish"):
        if (place := _guessed(sheet, field)) is not None and share_of(sheet, place, _is_count) > 0.5:
            sheet.forget(field)
    if not (sheet.is_dated or sheet.timeline):
        return
    named = {text.casefold() for text in (*sheet["id"], *sheet["name"])}

    def is_remark(text: str) -> bool:
        parts = [part.strip() for part in re.split(r"[,;\n]", text.casefold())]
        return " " in text and named.isdisjoint(parts) and not re.match(r"\W*\w{0,4}\W?\d", text)

    if (place := _guessed(sheet, "predecessors")) is not None and share_of(sheet, place, is_remark) > 0.5:
        sheet.forget("predecessors")
        message = f'"{sheet.title_at(place)}" holds remarks that name no row, so it links none'
        sheet.builder.warn(
            sheet.table.header_line, "unknown-link", message, "Write the ids or names of rows."
        )
    place = _guessed(sheet, "parent") if sheet.is_dated else None
    if place is not None and share_of(sheet, place, lambda text: text.casefold() in named) < 0.5:
        sheet.forget("parent")


def _is_period(text: str) -> bool:
    return bool(kind_of(text) or ends_of(text))


def _is_count(text: str) -> bool:
    return kind_of(text) in ("number", "numbered")


def _guessed(sheet: Sheet, field: str) -> int | None:
    return sheet.places[field][0] if field in sheet and not is_given(sheet, field) else None


def _is_second_choice(sheet: Sheet, place: int) -> bool:
    return bool(_SECOND_CHOICE.search(fields.header_words(sheet.header[place])))


def _guess_dates(sheet: Sheet) -> None:
    is_network = "duration" in sheet and ("predecessors" in sheet or bool(headed_as(sheet, "predecessors")))
    again = [n for field in _READ_AGAIN for n in sheet.places.get(field, ())]
    for field in ("start", "finish"):
        if any(sheet[field]) or (field == "finish" and ("due" in sheet or "start" not in sheet)):
            continue
        counts = not is_network and (
            field == "start" or share_of(sheet, sheet.places["start"][0], is_time) < 0.5
        )
        headed = [n for n in sorted({*sheet.unread(), *again}) if hints(sheet.header[n], field)]
        headed = [
            n for n in headed if field == "start" or not LEFT_TO_COMPLETE.search(sheet.header[n].lower())
        ]
        found = [n for n in headed if share_of(sheet, n, kind_of if counts else is_time) > 0.5]
        if field == "finish" and counts:
            found = [n for n in found if _comes_first(sheet, sheet.places["start"][0], n)]
        if "duration" in sheet and (field == "start" or is_network):
            found = [n for n in found if n not in again and not _is_second_choice(sheet, n)]
        found.sort(key=lambda n: ("actual" in sheet.header[n].lower(), _is_second_choice(sheet, n)))
        take(sheet, field, [n for n in found if _is_time_beside_counts(sheet, n, found)] or found)
    if not is_network and not sheet.is_dated:
        _guess_dates_by_cells(sheet)
    beside = [n for n in sheet.unread() if n - 1 in sheet.places.get("actual_start", ())]
    beside = [n for n in beside if _FINISHED.fullmatch(fields.header_words(sheet.header[n]))]
    take(sheet, "actual_finish", [n for n in beside if share_of(sheet, n, is_time) > 0.6])


def _is_time_beside_counts(sheet: Sheet, place: int, others: list[int]) -> bool:
    """A start date says more than the days since the start, from which a chart draws its bars."""
    return share_of(sheet, place, is_time) > 0.5 and _is_second_choice(sheet, place) == _is_second_choice(
        sheet, others[0]
    )


def _guess_dates_by_cells(sheet: Sheet) -> None:
    places = [*sheet.places.get("start", ()), *undecided(sheet)]
    ranges = [n for n in places if share_of(sheet, n, lambda text: not kind_of(text) and is_span(text)) > 0.3]
    if ranges and not is_given(sheet, "finish"):
        take(sheet, "start", ranges)
        split_ranges(sheet, ranges[0])
        return
    _guess_other_end(sheet)
    if not sheet.is_dated and ("duration" not in sheet or "start" not in sheet):
        dated = [n for n in places if share_of(sheet, n, is_time) > 0.6 and not _is_second_choice(sheet, n)]
        filled = {n: sum(map(bool, sheet.column(n, SAMPLE_ROWS))) for n in dated}
        dated = [n for n in dated if 3 * filled[n] > max(filled.values())]  # not a stray cell
        if len(dated) > 1 and share_of(sheet, dated[0], _is_count) > 0.8 > share_of(
            sheet, dated[1], _is_count
        ):
            dated = dated[:1]  # a week and its quarter
        if ask_of_stages(sheet, dated):
            return
        if (
            len(dated) > 1
            and not hints(sheet.header[dated[0]], "finish")
            and _comes_first(sheet, dated[0], dated[1])
        ):
            if _guessed(sheet, "start") not in (dated[0], None) and not is_given(sheet, "finish"):
                sheet.forget("start")  # it holds the periods from which the bars are drawn
            take(sheet, "start", dated[:1])
            take(sheet, "finish", dated[1:])
        elif len(dated) == 1 and dated[0] + 1 in sheet.unread() and sheet.styles.has_bar_chart:
            take(sheet, "start", dated if share_of(sheet, dated[0] + 1, _is_count) > 0.8 else [])
        elif len(dated) == 1 and "duration" in sheet:
            title = sheet.header[dated[0]]
            is_start = _DATE.fullmatch(title) or _ORDER_DATE.fullmatch(title) or title.lower() == "week"
            take(sheet, "start", dated if is_start else [])


def _guess_other_end(sheet: Sheet) -> None:
    """The column of dates beside a start or a finish, whatever its header's language or spelling."""
    for known, field, step in (("start", "finish", 1), ("finish", "start", -1)):
        if known in sheet and field not in sheet:
            own = sheet.places[known][0]
            beside = own + step
            is_free = beside in undecided(sheet) and not _is_second_choice(sheet, beside)
            is_free = is_free and not hints(sheet.header[beside], known)
            if (
                is_free
                and share_of(sheet, beside, is_time) > 0.6
                and _comes_first(sheet, *sorted((own, beside)))
            ):
                take(sheet, field, [beside])


def _comes_first(sheet: Sheet, one: int, other: int) -> bool:
    pairs = list(zip(sheet.column(one, SAMPLE_ROWS), sheet.column(other, SAMPLE_ROWS), strict=True))
    dates, ordered = Dates((text for pair in pairs for text in pair if text), None), []
    for first, second in pairs:
        with suppress(ValueError):
            if (low := numbered(first)) and (high := numbered(second)):
                ordered.append(low.number <= high.number or 53 >= low.number > high.number + 35)  # New Year
                continue
            ordered.append(dates.parse(first).toordinal() <= dates.parse(second).toordinal())
    return sum(ordered) >= 0.8 * len(ordered)


def _guess_one_date(sheet: Sheet) -> None:
    """A list of milestones, or of what is done in which week."""
    for place in (*sheet.places.get("deadline", ()), *undecided(sheet)):
        words = fields.header_words(sheet.header[place])
        counts = not UNITS.keys().isdisjoint(word for word in words.split() if len(word) > 1)
        if words == "year" and share_of(sheet, place, _is_count) > 0.8 and not is_given(sheet, "finish"):
            take(sheet, "start", [place])
            split_ranges(sheet, place)
            for field in ("start", "finish"):
                sheet.rewrite(field, [f"Year {text}" if text.isdecimal() else text for text in sheet[field]])
            return None
        is_when = counts or _WHEN.search(words) or hints(words, "finish") or not any(sheet.header)
        if not is_when or is_given(sheet, "finish"):
            continue
        is_finish = (
            (hints(words, "finish") or (sheet.has_header("Milestone") and "name" not in sheet))
            and share_of(sheet, place, is_time) > 0.5
            and not counts
        )
        are_days = share_of(sheet, place, lambda text: kind_of(text) in DAY_KINDS) > 0.5
        if is_finish or (are_days and not (counts and share_of(sheet, place, is_week_and_day) > 0.5)):
            return take(sheet, "finish", [place])
        if share_of(sheet, place, _is_period if counts else is_span) > 0.5:
            take(sheet, "start", [place])
            return split_ranges(sheet, place)
    return None


def _guess_links(sheet: Sheet) -> None:
    links = sheet.places.get("predecessors") or headed_as(sheet, "predecessors")[:1]
    if not links or ("id" in sheet and "predecessors" in sheet and not headed_as(sheet, "name")):
        return
    named = {word.strip() for cell in set(sheet.column(links[0])) for word in re.split("[,;]", cell)} - {""}
    if "id" in sheet and not is_given(sheet, "name") and named.isdisjoint((*sheet["id"], *sheet["name"])):
        _take_linked_names(sheet, named)
    if "id" not in sheet and named.isdisjoint(sheet["name"]):
        words = {word for word in named if not word.isdigit()} - cells.PLACEHOLDERS
        take(sheet, "id", [n for n in sheet.unread() if n != links[0] and _has_ids(sheet.column(n), words)])
        if 0 in sheet.unread() and _numbers_the_tasks(sheet, named):
            take(sheet, "id", [0])
    # A column of remarks, such as "External dependencies", names no row.
    rows = {*sheet["id"], *sheet["name"]}
    if 10 * sum(word in rows or word[0].isdigit() for word in named) > len(named):
        take(sheet, "predecessors", links)


def _take_linked_names(sheet: Sheet, linked_to: set[str]) -> None:
    headed = headed_as(sheet, "name")
    if found := [n for n in headed if 2 * len(linked_to.intersection(sheet.column(n))) > len(linked_to)]:
        sheet.forget("name")
        take(sheet, "name", found)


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
