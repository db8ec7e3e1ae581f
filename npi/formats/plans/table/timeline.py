"""The band of days, weeks or months above a Gantt chart's bars."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache, partial
from itertools import accumulate, pairwise
from statistics import median_low
from typing import NamedTuple

from npi.formats.plans.table.header_hints import Version, version_of
from npi.formats.plans.table.periods import (
    DAY_KINDS,
    UNITS,
    Kind,
    Period,
    Periods,
    ends_of,
    is_span,
    kind_of,
    numbered,
    without_remark,
)
from npi.formats.tabular.grid import Cells
from npi.formats.tabular.styles import MAX_STYLED_COLUMNS
from npi.model.date_words import nearest_month, weekday_number
from npi.model.dates import Dates, date_of

_MAX_BAND_ROWS = 5
_MAX_OWN_DATES = 12
_WEEKS_IN_A_MONTH = 4
_WEEK_WORDS = "|".join(word for word, unit in UNITS.items() if unit == "week")
_WEEK_AND_DATE = re.compile(
    rf"(?i)(?:{_WEEK_WORDS}|sprint|day)(?![^\W\d])\.?\s*(?:\d\d?[\s:(-]+|of )?(\S[^()]{{2,40}})\)?"
)
_MISTYPED = re.compile(r"\d\d?(?:[-/. ]+\d\d?){3}")
"""A range of days that cannot be read, such as 3/1-3-7."""
_REMARK = re.compile(r"\n|: | \(|(?<=\d) (?=[A-Z]{3,}\b)")
_NUMBER_AS_DATE = re.compile(r"1900-01-0?(\d\d?)")
"""A day's number, in a cell that has the format of a date."""
_WORK_WEEK = re.compile(r"(?i)(ww|cw|kw|(work|calendar) ?week)\W*")
_YEAR = re.compile(r"20[0-4]\d")
_YEAR_AND_WEEK = re.compile(r"[Ww][23]\d[0-5]\d")
"""Outside a band, W2712 is more likely a lot or a room."""
_BEST_FIRST: tuple[Kind, ...] = ("date", "day and month", "month", "numbered", "number")


class Scale(NamedTuple):
    """One row of the band."""

    line: int
    kind: Kind
    labels: dict[int, str]
    """By column."""

    @property
    def numbers(self) -> dict[int, int]:
        """By column. Of a range such as 26-30, its first."""
        return {n: found.number for n, text in self.labels.items() if (found := numbered(_start_of(text)))}


@dataclass(frozen=True)
class Timeline:
    scales: list[Scale]
    """The one that says most comes first."""
    lines: frozenset[int]
    """Of the whole band, with its rows of weekdays."""
    columns: range
    is_counted: bool = False
    """The sheet has no band that can be read, so this one numbers the columns."""
    names_last_days: bool = False
    """Each date ends its week."""
    of_weekdays: bool = False
    """Its numbers count calendar days from a Monday."""

    @classmethod
    def counting(cls, lines: frozenset[int], columns: range) -> "Timeline":
        labels = {column: str(number) for number, column in enumerate(columns, start=1)}
        return cls([Scale(min(lines), "number", labels)], lines, columns, is_counted=True)

    @property
    def labels(self) -> list[str]:
        return list(map(_start_of, self.scales[0].labels.values()))

    def days(self, periods: Periods) -> dict[int, Period]:
        """What each column stands for. A label above several columns is shared out among them."""
        main = self.scales[0]
        days: dict[int, Period] = {}
        read = zip(main.labels, periods.in_order(self.labels), strict=True)
        found = [(column, period) for column, period in read if period]
        firsts = running_on([period.first for _, period in found])
        found = [
            (n, Period(day, day + (p.last - p.first))) for (n, p), day in zip(found, firsts, strict=True)
        ]
        steps = [(b.first - a.first).days for (_, a), (_, b) in pairwise(found) if b.first > a.first]
        step = timedelta(days=median_low(steps) if steps else 1)
        if self.names_last_days and main.kind in DAY_KINDS and step.days == 7:
            back = timedelta(days=6)
            found = [
                (n, Period(p.first - back, p.last)) if kind_of(main.labels[n]) else (n, p) for n, p in found
            ]
        stop = max(main.labels) + 1 if _usual_width(main) == 1 else self.columns.stop
        following = [*found[1:], (stop, None)]
        weeks = 4 if main.kind == "month" and _usual_width(main) in (4, 5) else 0
        for (column, period), (end, after) in zip(found, following, strict=False):
            if main.kind in DAY_KINDS:  # it names only the first of its days
                next_first = after.first if after and after.first > period.first else None
                # Some labels may be missing.
                spanned = max(1, (end - column) // _usual_width(main))
                if not next_first or next_first - period.first > step * (spanned + 0.2):
                    next_first = period.first + (
                        step if after or not _are_ranges(main) else timedelta(days=1)
                    )
                period = Period(period.first, next_first - timedelta(days=1))
                ends = None if kind_of(main.labels[column]) else ends_of(main.labels[column])
                if ends and (last := periods.of(ends[1], period.first)):
                    fits = period.last < last.last < after.first if after else last.last >= period.first
                    period = Period(period.first, last.last) if fits else period
            whole = column if days else min(column, end - weeks)  # the first month may have only its end
            days |= {n: part for n, part in self._shared(period, range(whole, end)).items() if n >= column}
        for column in range(stop, self.columns.stop) if stop - 1 in days else ():
            days[column] = Period(*(day + step for day in days[column - 1]))
        if len(days) > 1:  # the first columns may lie before the first label
            first, each = min(days), (max(days.values()).last - min(days.values()).first) / len(days)
            if days[first].last - days[first].first == timedelta(days=6):
                each = timedelta(weeks=1)  # the band may skip some weeks further on
            for column in range(self.columns.start, first):
                begins = days[first].first - each * (first - column)
                days[column] = Period(begins, max(begins, begins + each - timedelta(days=1)))
        return days

    def _shared(self, period: Period, columns: range) -> dict[int, Period]:
        length = (period.last - period.first).days + 1
        if self.scales[0].kind == "month" and (by_number := self._days_of_month(period, columns)):
            return by_number
        if self.scales[0].kind == "month" and (weeks := self._weeks_of_month(columns)):
            whole = self._shared(period, range(_WEEKS_IN_A_MONTH))
            return {column: whole[week - 1] for column, week in weeks.items()}
        if length == 7 and len(columns) in (5, 6):
            week = [period.first + timedelta(days=n) for n in range(7)]
            if self.scales[0].kind not in DAY_KINDS:  # week 1 may begin on any day
                week = [day for day in week if day.weekday() < len(columns)]
            return {column: Period(day, day) for column, day in zip(columns, week, strict=False)}

        def part(n: int) -> Period:
            first = n * length // len(columns)
            last = max(first, (n + 1) * length // len(columns) - 1)
            return Period(period.first + timedelta(days=first), period.first + timedelta(days=last))

        return {column: part(n) for n, column in enumerate(columns)}

    def _weeks_of_month(self, columns: range) -> dict[int, int]:
        """Of a month that shows only some of its weeks."""
        for scale in (each for each in self.scales if each.kind in ("number", "numbered")):
            numbers = scale.numbers
            own = {n: numbers[n] for n in columns if 0 < numbers.get(n, 0) <= _WEEKS_IN_A_MONTH}
            if len(own) == len(columns) < _WEEKS_IN_A_MONTH <= max(numbers.values()) <= 5:
                return own
        return {}

    def _days_of_month(self, month: Period, columns: range) -> dict[int, Period]:
        """From a row of numbers under the months, unless those count weeks."""
        for scale in (each for each in self.scales if each.kind == "number"):
            numbers = scale.numbers
            steps = [b - a for a, b in pairwise(numbers.values())]
            runs_on = min(steps) < 0 or median_low(steps) > 1 or len(numbers) > 6 * len(self.scales[0].labels)
            own = {n: numbers[n] for n in columns if 0 < numbers.get(n, 0) <= month.last.day}
            if own and runs_on and 20 < max(numbers.values()) <= 31:
                rest = timedelta(days=max(0, median_low(steps) - 1))
                if not rest:  # the first numbers may be missing or mistyped
                    column, day = min(own.items())
                    before = range(max(columns.start, column - day + 1), column)
                    own |= {n: day - (column - n) for n in before}
                firsts = {column: month.first.replace(day=day) for column, day in own.items()}
                return {
                    n: Period(day, day + _rest(scale.labels.get(n, ""), rest)) for n, day in firsts.items()
                }
        return {}


def _rest(label: str, usual: timedelta) -> timedelta:
    """From a column's first day to its last, which a label such as 2-6 gives."""
    days = [int(end) for end in ends_of(label) or () if end.isdecimal()]
    return timedelta(days=days[1] - days[0]) if len(days) == 2 and days[0] <= days[1] else usual


def find_timeline(rows: Sequence[Cells]) -> Timeline | None:
    """The first band among these rows."""
    scales = [scale for line, cells in rows if (scale := _scale(line, cells))]
    scales = [each for each in scales if not _is_a_task(each, scales) and not _has_titles(each, rows)]
    if not scales:
        return next(filter(None, (_of_weekdays(line, cells) for line, cells in rows)), None)
    band = [each for each in scales if each.line < scales[0].line + _MAX_BAND_ROWS]
    # Bars may be drawn with numbers, but those do not count on from the band's own first column.
    band = [a for a, b in zip(band, [band[0], *band], strict=False) if a.line - b.line <= 3]
    band.sort(key=partial(_rank, band=tuple(band)))
    first = min(min(each.labels) for each in band if len(each.labels) > 2 or each is band[0])
    if first and _MISTYPED.fullmatch(dict(rows)[band[0].line][first - 1].strip()):
        first -= 1
    while (
        band[0].kind in DAY_KINDS
        and first > 1
        and kind_of(_label(dict(rows)[band[0].line][first - 1])) == "numbered"
    ):
        first -= 1  # only the number of this week can be read
    ends = (max(each.labels) + _usual_width(each) for each in band)
    columns = range(first, max(ends))
    lines = {each.line for each in band}
    lines |= {line for line, cells in rows if _names_weekdays(cells[first:]) and abs(line - max(lines)) <= 2}
    return Timeline(band, frozenset(lines), columns)


def _of_weekdays(line: int, cells: list[str]) -> Timeline | None:
    """A band that names only weekdays. It numbers them from the first Monday."""
    days = {n: _weekday(cell) for n, cell in enumerate(cells[:MAX_STYLED_COLUMNS]) if n and cell.strip()}
    named = {n: day for n, day in days.items() if day is not None}
    if len(named) < 5 or len(days) - len(named) > 2 or len(set(named.values())) < 4:
        return None
    numbers = accumulate(named.values(), lambda before, day: before + (day - before - 1) % 7 + 1)
    scale = Scale(line, "number", {n: str(number + 1) for n, number in zip(named, numbers, strict=True)})
    columns = range(min(named), max(named) + _usual_width(scale))
    return Timeline([scale], frozenset([line]), columns, of_weekdays=True)


def _weekday(cell: str) -> int | None:
    word = cell.strip().lower()
    return weekday_number(word[:3]) if word.isalpha() and 2 < len(word) < 10 else None


def _rank(scale: Scale, band: Sequence[Scale]) -> tuple[float, bool, bool, int]:
    """Of two like rows, such as each week's first and last days, the upper one comes first."""
    week = numbered(next(iter(scale.labels.values())))
    kind = 1.5 if week and week.unit == "calendar week" else _BEST_FIRST.index(scale.kind)
    most = max(len(each.labels) for each in band if each.kind == scale.kind)
    return kind, not _is_whole_weeks(scale), len(scale.labels) < 0.8 * most, scale.line


def running_on(days: list[date]) -> list[date]:
    """A band does not go back by most of a year: a date that does has the wrong year."""
    days = list(days)
    for n in range(1, len(days) - 1):  # one date alone is a year ahead
        if days[n + 1] < days[n] and days[n - 1] < (earlier := _years_on(days[n], -1)) < days[n + 1]:
            days[n] = earlier
    found = days[:1]
    for day in days[1:]:
        behind = found[-1].toordinal() - day.toordinal()
        found.append(_years_on(day, (behind + 364) // 365) if behind > 250 else day)
    return found if found == sorted(found) else _evenly_spaced(found)


def _evenly_spaced(days: list[date]) -> list[date]:
    """If all but a few of them are, the others are mistyped."""
    step = median_low(b - a for a, b in pairwise(days))
    first, fitting = Counter(day.toordinal() - n * step.days for n, day in enumerate(days)).most_common(1)[0]
    if step.days < 1 or 5 * fitting < 4 * len(days):
        return _without_stray(days)
    return [date.fromordinal(first + n * step.days) for n in range(len(days))]


def _without_stray(days: list[date]) -> list[date]:
    """One date that is out of order between its neighbours takes its place in the middle."""
    for n in range(1, len(days) - 1):
        rest = days[:n] + days[n + 1 :]
        if days[n] < days[n - 1] and rest == sorted(rest):
            return [*days[:n], days[n - 1] + (days[n + 1] - days[n - 1]) // 2, *days[n + 1 :]]
    return days


def _years_on(day: date, years: int) -> date:
    return date(day.year + years, day.month, 1) + timedelta(days=day.day - 1)


def later_bands(first: Timeline, rows: Sequence[Cells]) -> Iterator[Timeline]:
    """A chart that is too wide may go on further down, under a band of later days."""
    main, below = first.scales[0], max(first.lines)
    for n, (line, cells) in enumerate(rows):
        is_full = line > below and 2 * sum(map(bool, cells[first.columns.start :])) > len(main.labels)
        if is_full and (band := _scale(line, cells) and find_timeline(rows[n : n + _MAX_BAND_ROWS])):
            scale = band.scales[0]
            if scale.kind == main.kind and band.columns.start == first.columns.start:
                below = max(band.lines)
                yield band


def is_band(cells: list[str]) -> bool:
    """A chart may repeat its band further down."""
    return _names_weekdays(cells) or _scale(0, cells) is not None


def _usual_width(scale: Scale) -> int:
    return median_low(b - a for a, b in pairwise(scale.labels))


def _are_ranges(scale: Scale) -> bool:
    """All but the last, which then names one day."""
    *others, last = (not kind_of(text) and bool(ends_of(text)) for text in scale.labels.values())
    return all(others) and not last


def _is_whole_weeks(scale: Scale) -> bool:
    """Numbered weeks of seven columns show that "Day 6" under them is no working day."""
    return scale.kind == "numbered" and _usual_width(scale) == 7


def _start_of(label: str) -> str:
    """The date in `Week 2 (8 Mar - 12 Mar)` says more than the number."""
    if _YEAR.fullmatch(label):
        return f"Year {label}"
    if _YEAR_AND_WEEK.fullmatch(label):
        return f"W{label}"
    if (week := _WEEK_AND_DATE.fullmatch(label)) and _names_a_day(week[1]):
        label = week[1]
    return ends[0] if not kind_of(label) and (ends := ends_of(label)) else label


def _names_a_day(text: str) -> bool:
    return any(kind_of(each) in DAY_KINDS for each in (text, *(ends_of(text) or ())))


@lru_cache(maxsize=8192)
def _label(cell: str) -> str:
    """Without a remark that follows it, as in `June 2: review`."""
    text = unicodedata.normalize("NFKC", cell[:200]).strip()
    if kind_of(_start_of(text)):
        return without_remark(text)
    first = _REMARK.split(text, maxsplit=1)[0].strip()
    return first if is_span(first) else text


def _scale(line: int, cells: list[str]) -> Scale | None:
    texts = {n: text for n, cell in enumerate(cells[:MAX_STYLED_COLUMNS]) if (text := _label(cell))}
    days = {n: found[1] for n, text in texts.items() if (found := _NUMBER_AS_DATE.fullmatch(text))}
    if 2 * len(days) > len(texts) and not any(text.startswith("1900-02") for text in texts.values()):
        texts |= days
    kinds = {n: kind for n, text in texts.items() if (kind := kind_of(_start_of(text)))}
    if not (kinds.get(0) in ("numbered", "month") and kinds.get(1) == kinds[0]):
        kinds.pop(0, None)  # the first column is for names, unless they stand beside the bars
    if len(kinds) < 2:
        return None
    kind = Counter(kinds.values()).most_common(1)[0][0]
    for n in texts.keys() - kinds.keys() if kind == "month" else ():
        if n and len(texts[n]) > 6 and (month := nearest_month(texts[n][:20])):
            texts[n], kinds[n] = month, kind
    kinds = dict(sorted(kinds.items()))
    alike = DAY_KINDS if kind in DAY_KINDS else (kind,)
    labels = {n: texts[n] for n in kinds if kinds[n] in alike}
    # A cell such as the project's start may stand to the left of the band.
    while len(labels) > 3 and _stands_apart(list(labels)):
        del labels[min(labels)]
    others = sum(min(labels) < n < max(labels) for n in texts.keys() - labels.keys())
    fits = 3 * others < len(labels) and _runs_on(
        kind, list(map(_start_of, labels.values())), len(labels) == len(texts)
    )
    if fits and kind == "number" and any(_WORK_WEEK.fullmatch(texts[n]) for n in texts if n < min(labels)):
        return Scale(line, "numbered", {n: f"WW{text}" for n, text in labels.items()})
    return Scale(line, kind, labels) if fits else None


def _stands_apart(columns: list[int]) -> bool:
    gaps = [b - a for a, b in pairwise(columns)]
    return gaps[0] > max(gaps[1:]) + 1


def _are_days_of_months(numbers: list[int]) -> bool:
    """A band may show only the days on which a team works, such as 27, 30, 1, 3."""
    steps = [b - a for a, b in pairwise(numbers)]
    return (
        len(numbers) > 7
        and max(numbers) <= 31
        and min(steps) < -20
        and all(0 < step % 31 < 9 for step in steps)
    )


def _runs_on(kind: Kind, labels: list[str], stand_alone: bool) -> bool:
    """`stand_alone` says that their row has nothing else, such as a task's name."""
    if kind == "month":
        return len(set(labels)) > (2 if labels[0].startswith("Year ") else 1)
    if kind in ("number", "numbered"):
        numbers = [found.number for found in map(numbered, labels) if found]
        steps = Counter(b - a for a, b in pairwise(numbers))
        return (kind == "number" and _are_days_of_months(numbers)) or (
            len(numbers) > (3 if kind == "number" else 2)
            and len(set(numbers)) > 2
            and 3 * max(steps[1], steps[7]) >= 2 * steps.total()
        )
    if len(set(labels)) < 3:
        return False
    try:
        whole = [label for label in labels if kind_of(label) == "date"]
        days = [day.toordinal() for day in running_on(list(map(date_of, map(Dates(whole).parse, whole))))]
    except ValueError:
        return len(labels) > 4
    steps = Counter(b - a for a, b in pairwise(days))
    rising = sum(count for step, count in steps.items() if step >= 0)
    monthly = all(28 <= step <= 31 for step in steps)
    return 10 * rising >= 9 * steps.total() and (len(labels) > 4 - stand_alone or len(steps) <= 1 or monthly)


def _is_a_task(scale: Scale, scales: list[Scale]) -> bool:
    """A few dates in a row are a band only if the rows round it do not have the like."""
    alike = (each for each in scales if each.kind == scale.kind and each.labels.keys() == scale.labels.keys())
    return len(scale.labels) < 7 and sum(1 for _ in alike) > 1


def _has_titles(scale: Scale, rows: Sequence[Cells]) -> bool:
    """A task's dates stand under Plan, Forecast and Actual. Those of milestones may stand beside POR."""
    if scale.kind not in DAY_KINDS or len(scale.labels) > _MAX_OWN_DATES:
        return False
    above = next((cells for line, cells in reversed(rows) if line < scale.line and any(cells)), [])
    titles = [above[n] for n in scale.labels if n < len(above) and above[n].strip()]
    beside = next(cells for line, cells in rows if line == scale.line)[: min(scale.labels)]
    is_a_version = any(version_of(cell) not in (None, Version.PLAIN) for cell in beside)
    return len(titles) == len(scale.labels) and (is_a_version or sum(map(bool, map(version_of, titles))) > 1)


def _names_weekdays(cells: list[str]) -> bool:
    words = [cell.strip().lower() for cell in cells[:MAX_STYLED_COLUMNS] if cell.strip()]
    days = [word for word in words if re.fullmatch(r"[a-z]{1,2}", word) or weekday_number(word) is not None]
    return len(set(days)) >= 4 and 2 * len(days) > len(words)
