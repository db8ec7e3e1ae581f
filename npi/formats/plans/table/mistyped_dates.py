"""Corrects a mistyped date where the rest of its row leaves one reading, and warns of dates that stray."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from itertools import chain, pairwise
from statistics import median_low

from propcache.api import cached_property

from npi.formats.plans.table import cells
from npi.formats.plans.table.bars import drawn_spans
from npi.formats.plans.table.lengths import calendar_days
from npi.formats.plans.table.periods import Period
from npi.formats.plans.table.row_names import listed_lines
from npi.formats.plans.table.sheet import Sheet
from npi.formats.tabular.numbers import Numbers
from npi.model.date_words import month_number, weekday_number
from npi.model.dates import AmbiguousDateError, Dates, date_of
from npi.model.formatting import format_date, pluralize

_MAX_CORRECTED = 50
_REACH = 120
"""Days between a row's two dates, within which a day and a month tell the year."""
_FAR = 300
_STRAY = 2 * 365
_FAR_FROM_BAR = 31

_TYPED = re.compile(r"(\d\d?)[-/.](\d\d?)(?:[-/.]\d{2,4})?")
_FROM_NOTHING = re.compile(r"1900-\d\d-\d\d|1970-01-01(T.*)?|00:00:00")
_SAVED = re.compile(r"(\d{4})-(\d\d)-(\d\d)")

_Ends = tuple[date | None, date | None]


def correct_dates(sheet: Sheet) -> None:
    """Each correction is a warning. What is left is reported with its row, as any other fault is."""
    if not sheet.is_dated or sheet.from_periods or sheet.from_bars:
        return
    with suppress(AmbiguousDateError):  # the order of the dates is asked for first
        rows = _Rows(sheet)
        rows.correct()
        rows.warn_of_strays()
        rows.compare_with_bars()


def clear_dates_in_1900(sheet: Sheet) -> None:
    """A formula that adds days to an empty cell gives one. The plan would start in that year."""
    for field in {"actual_start", "actual_finish"} & sheet.places.keys():
        _clear_1900(sheet, [field], [field])
    fields = [field for field in ("start", "finish", "due") if field in sheet]
    _clear_1900(sheet, fields, [*fields, "duration"])


def _clear_1900(sheet: Sheet, fields: list[str], cleared: list[str]) -> None:
    if not any(year in "".join(sheet[field]) for field in fields for year in ("1900-", "1970-")):
        return
    ends = [list(filter(None, row)) for row in zip(*(sheet[field] for field in fields), strict=True)]
    rows = {n for n, texts in enumerate(ends) if texts and all(map(_FROM_NOTHING.fullmatch, texts))}
    if len(rows) == sum(map(bool, ends)) > 1 == len({text for texts in ends for text in texts}):
        for field in fields:
            message = f'Every date under "{sheet.title(field)}" is {max(sheet[field])[:10]}, so none is used'
            remedy = "Open the file in a spreadsheet and save it, to work out its formulas."
            sheet.builder.warn(sheet.table.header_line, "mistyped-date", message, remedy)
            sheet.forget(field)
    elif 0 < len(rows) < sum(map(bool, ends)):
        for field in sheet.places.keys() & cleared:
            sheet.rewrite(field, ["" if n in rows else text for n, text in enumerate(sheet[field])])
        lines = listed_lines(sheet.lines[n] for n in rows)
        message = f"Dates in 1900 or 1970 come from a formula with an empty cell, and are not used ({lines})"
        sheet.builder.warn(sheet.lines[min(rows)], "mistyped-date", message, "Correct them in the file.")


def undo_swaps(sheet: Sheet) -> None:
    """A spreadsheet that is set for another country leaves 13/9 as text, and takes 2/10 for 10 February."""
    fields = [field for field in ("start", "finish", "due") if field in sheet]
    if not sheet.table.grid.sheet or not any(
        _TYPED.fullmatch(text) for field in fields for text in set(sheet[field])
    ):
        return
    as_saved: list[tuple[int, int]] = []
    as_typed: list[tuple[int, int]] = []
    swapped, read = {}, {}
    for text in chain.from_iterable(zip(*(sheet[field] for field in fields), strict=True)):
        if found := _TYPED.fullmatch(text):
            month, day = sorted(map(int, found.groups()))
            meant = month, day
        elif found := _SAVED.fullmatch(text):
            month, day = int(found[2]), int(found[3])
            meant, swapped[text] = (day, month), f"{found[1]}-{found[3]}-{found[2]}"
        else:
            continue
        if (day <= 12) != (text in swapped):
            return  # the spreadsheet would have read it otherwise
        as_saved.append((month, day))
        read[text] = month, day
        as_typed.append(meant)
    ends = zip(sheet["start"], sheet[fields[-1]], strict=True)
    is_reversed = any(
        read[end] < read[start] and end in swapped and end[:4] in start
        for start, end in ends
        if start in read and end in read
    )
    if (is_reversed and sorted(as_typed) == as_typed) or 3 * _days_leapt(as_typed) < _days_leapt(as_saved):
        for field in fields:
            sheet.rewrite(field, [swapped.get(text, text) for text in sheet[field]])
        example = next(text for text in swapped if swapped[text] != text)
        message = f"A spreadsheet has swapped days and months, so {example} is read as {swapped[example]}"
        remedy = "So are its other dates up to a 12th. Correct them in the file."
        sheet.builder.warn(sheet.table.header_line, "mistyped-date", message, remedy)


def _days_leapt(months_and_days: list[tuple[int, int]]) -> int:
    """Roughly, from each date to the next, by the shorter way round the year."""
    apart = (abs(30 * (a[0] - b[0]) + a[1] - b[1]) % 360 for a, b in pairwise(months_and_days))
    return sum(min(days, 360 - days) for days in apart)


class _Rows:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet, self._fields = sheet, ("start", sheet.end_field)
        self._texts = [list(sheet[field]) for field in self._fields]
        texts = {*self._texts[0], *self._texts[1]} - {""}
        dates = Dates(texts, sheet.builder.options.date_order)
        days = {text: _day(dates, text) for text in texts}
        self._ends: list[_Ends] = [(days.get(a), days.get(b)) for a, b in zip(*self._texts, strict=True)]
        self._off_weekday = {text for text, day in days.items() if day and not _fits_weekday(text, day)}
        self._sound = [
            n
            for n, (start, finish) in enumerate(self._ends)
            if start and finish and 0 <= (finish - start).days < _FAR and not self._is_off_weekday(n)
        ]

    def _is_off_weekday(self, row: int) -> bool:
        return self._texts[0][row] in self._off_weekday or self._texts[1][row] in self._off_weekday

    def correct(self) -> None:
        sound, sheet = set(self._sound), self._sheet
        for row, (start, finish) in enumerate(self._ends):
            if (
                start
                and finish
                and (start - finish).days == 1
                and "duration" in sheet
                and sheet["duration"][row] in ("", "0")
            ):
                self._texts[1][row] = ""  # a formula takes a day off the start and its length
                sheet.rewrite(self._fields[1], self._texts[1])
        doubtful = [
            n for n, pair in enumerate(zip(*self._texts, strict=True)) if all(pair) and n not in sound
        ]
        if len(sound) < 2 or not doubtful:
            return
        for row in doubtful[:_MAX_CORRECTED]:
            for end, day, reason in (
                [*self._by_weekday(row)] or [*self._by_other_end(row)] or self._by_bar(row)
            ):
                cell = f'"{self._texts[end][row][:60]}" under "{sheet.title(self._fields[end])}"'
                message = f"{cell} looks mistyped, and is read as {format_date(day)}, which fits {reason}"
                sheet.builder.warn(sheet.lines[row], "mistyped-date", message, "Correct it in the file.")
                self._texts[end][row] = day.isoformat()
                self._ends[row] = (self._ends[row][0], day) if end else (day, self._ends[row][1])
        for field, texts in zip(self._fields, self._texts, strict=True):
            sheet.rewrite(field, texts)

    def _distance(self, row: int, day: date) -> int:
        """In days, from the dates of the sound rows above and below."""
        at = bisect(self._sound, row)
        near = [each for n in self._sound[max(0, at - 5) : at + 5] for each in self._ends[n] if each]
        usual = median_low(near)  # some of them may have the wrong year too
        return min(abs((each - day).days) for each in near if abs((each - usual).days) < _FAR)

    def _by_weekday(self, row: int) -> Iterator[tuple[int, date, str]]:
        """Dragging a cell down counts its year up, and leaves its weekday."""
        for end, day in enumerate(self._ends[row]):
            text = self._texts[end][row]
            if day and text in self._off_weekday and self._distance(row, day) > _FAR:
                for year in range(day.year - 10, day.year + 11):
                    with suppress(ValueError):
                        other = day.replace(year=year)
                        if _fits_weekday(text, other) and self._distance(row, other) < _REACH:
                            yield end, other, "its weekday and the rows round it"

    def _by_other_end(self, row: int) -> Iterator[tuple[int, date, str]]:
        (start, finish), length = self._ends[row], self._length(row)
        if start and finish:
            apart = (finish - start).days
            distances = self._distance(row, start), self._distance(row, finish)
            if (apart >= 0 and (length is None or apart < 2 * length + _FAR)) or len(set(distances)) == 1:
                return
            end = int(distances[1] > distances[0])
        else:
            end = int(finish is None)
        if not (other := self._ends[row][1 - end]):
            return
        text, typed = self._texts[end][row], self._ends[row][end]
        reach = _REACH if length is None else min(_FAR, round(length * 7 / 5) + 4)
        days = (other + timedelta(days=n if end else -n) for n in range(reach + 1))
        if length is not None:
            days = (day for day in days if _fits_length(min(day, other), max(day, other), length))
        kept = {day: _parts_kept(text, typed, day) for day in days}
        found = [day for day, parts in kept.items() if {"day", "month"} <= parts]
        if not found and length is not None:
            found = [day for day, parts in kept.items() if len(parts) > 1]
        if len(found) == 1:
            yield end, found[0], "the row's other date" + ("" if length is None else " and its length")

    @cached_property
    def _bars(self) -> dict[int, Period]:
        return drawn_spans(self._sheet)

    def _by_bar(self, row: int) -> Iterator[tuple[int, date, str]]:
        """If the bar agrees with one of the row's dates, and the other is impossible."""
        start, finish = ends = self._ends[row]
        if (start and finish and start <= finish) or not (bar := self._bars.get(row)):
            return
        for end in (0, 1):
            if ends[1 - end] == bar[1 - end] and (ends[end] or re.search(r"\d", self._texts[end][row])):
                yield end, bar[end], "the row's other date and its bar"

    def _length(self, row: int) -> float | None:
        sheet = self._sheet
        unit = cells.unit_in(sheet.title("duration")) or "d"
        with suppress(ValueError):
            text = sheet["duration"][row]
            length = cells.length(text, Numbers((text,)), unit, sheet.builder.minutes_per_day)
            return calendar_days(length) or None  # a formula shows 0 for dates that it cannot read
        return None

    def compare_with_bars(self) -> None:
        """Where most bars begin on their rows' starts, one that lies far from it shows a slip."""
        starts = ((n, start) for n, (start, _) in enumerate(self._ends) if start and n in self._bars)
        apart = {n: abs((self._bars[n].first - start).days) for n, start in starts}
        far = [n for n, days in apart.items() if days > _FAR_FROM_BAR]
        if far and 4 * sum(days < 7 for days in apart.values()) > 3 * len(apart):
            lines = listed_lines(self._sheet.lines[n] for n in far)
            bar = format_date(self._bars[far[0]].first)
            message = (
                f"A row's bar begins on {bar}, over a month from its start, and the start is used ({lines})"
            )
            self._sheet.builder.note(self._sheet.lines[far[0]], "bar-apart", message, "Check its dates.")

    def warn_of_strays(self) -> None:
        """A few rows that lie years from the rest are a template's, or have the wrong year."""
        spans = sorted((a, b, n) for n, (a, b) in enumerate(self._ends) if a and b and a <= b)
        groups: list[list[int]] = []
        last = date.min
        for start, finish, row in spans:
            if (start - last).days > _STRAY:
                groups.append([])
            groups[-1].append(self._sheet.lines[row])
            last = max(last, finish)
        strays = sorted(line for group in sorted(groups, key=len)[:-1] for line in group)
        if strays and 4 * len(strays) < len(spans):
            count, lines = (
                pluralize(len(strays), "row lies", "rows lie"),
                listed_lines(strays),
            )
            message = f"{count} over two years from all the others ({lines})"
            remedy = "Check the year. If it is no task, leave it out with --skip-rows."
            self._sheet.builder.warn(strays[0], "stray-dates", message, remedy)


def _day(dates: Dates, text: str) -> date | None:
    try:
        return date_of(dates.parse(text))
    except AmbiguousDateError:
        raise
    except ValueError:
        return None


def _fits_weekday(text: str, day: date) -> bool:
    word = re.match(r"[^\W\d_]{3,}", text.lower())
    return not word or bool(month_number(word[0])) or weekday_number(word[0]) in (None, day.weekday())


def _fits_length(start: date, finish: date, length: float) -> bool:
    """In calendar days or in weekdays, with the last day or without."""
    days = (finish - start).days + 1
    weekdays = sum((start.weekday() + n) % 7 < 5 for n in range(days))
    return length in (days, days - 1, weekdays, weekdays - 1)


def _parts_kept(text: str, typed: date | None, day: date) -> set[str]:
    """Which of this day's parts the cell has right. Day and month may have changed places."""
    parts = {"day": day.day, "month": day.month, "year": day.year}
    if typed:
        swapped = (typed.year, typed.day, typed.month) == (day.year, day.month, day.day)
        return {part for part, number in parts.items() if swapped or getattr(typed, part) == number}
    digits = re.findall(r"[0-9]+", text[:60])
    if "".join(digits) in (f"{day:%d%m%Y}", f"{day:%m%d%Y}", f"{day:%Y%m%d}"):
        return set(parts)
    numbers = Counter([*map(int, digits), *map(month_number, re.findall(r"[^\W\d_]+", text[:60].lower()))])
    kept = set()
    for part, number in (*parts.items(), ("year", day.year % 100)):
        if numbers[number]:
            numbers[number] -= 1
            kept.add(part)
    return kept
