"""Reads each field's cells into the rows, and reports each cell that cannot be read.

To npi and MS Project `2m` is two minutes, but someone who types a plan may mean two months.
"""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from npi.formats.plans.builder import PlanBuilder, described
from npi.formats.plans.names import label
from npi.formats.plans.table import cells, translations
from npi.formats.plans.table.dialects import (
    AZURE_DEVOPS,
    GANTT_PROJECT,
    JIRA,
    MS_PROJECT,
    OWN,
    PLAIN,
    Dialect,
)
from npi.formats.plans.table.fields import header_words
from npi.formats.plans.table.sheet import Sheet
from npi.formats.plans.table.sheet_periods import DATE_ORDER_REMEDY
from npi.formats.tabular.numbers import Numbers
from npi.model.dates import AmbiguousDateError
from npi.model.diagnostics import cause_and_remedy
from npi.model.formatting import pluralize
from npi.model.plan.duration import Duration, as_length
from npi.model.plan.tasks import DEFAULT_PRIORITY

_Value = TypeVar("_Value")
_NAMES = ("axis", "phase", "group", "owner", "tags", "calendar", "supplier")

_BARE = re.compile(r"[\d.,][\d.,' ]*([eE][+-]?\d+)?")
_ENDLESS = re.compile(r"(?i)on.?going|continuous|variable|varies|as needed|throughout|[-\u2013\u2014]")
_PLANS_IN_POINTS = re.compile(r"\b(cycle|sprint|iteration|points)\b")
_POINTS = frozenset(map(str, (0, 0.5, 1, 2, 3, 4, 5, 8, 13, 16, 20, 21, 34, 40)))

_MAX_MONTHS = 24
# After a larger unit, as in `1h 30m`, it can only be minutes.
_LEADING_M = re.compile(r"[~+-]?\s*([0-9]+(?:[.,][0-9]+)?)\s*m(?![^\W\d])", re.IGNORECASE)


class Values:
    def __init__(self, builder: PlanBuilder, sheet: Sheet, dialect: Dialect) -> None:
        self.builder, self.sheet, self.dialect = builder, sheet, dialect
        self._ranges: dict[str, tuple[Duration, Duration]] = {}
        """By the text of a duration such as `2-3 days`."""

    def of(self, field: str, parse: Callable[[str], _Value], code: str = "bad-value") -> list[_Value | None]:
        """Each row's value, or None. Each distinct text is parsed once."""
        column = self.sheet[field]
        parsed: dict[str, _Value] = {}
        faults: dict[str, ValueError] = {}
        for text in set(column):
            try:
                if not self._is_blank(text, field):
                    parsed[text] = parse(text)
            except ValueError as error:
                faults[text] = error
        if faults:
            for row, text in enumerate(column):
                if text in faults:
                    self._report(row, field, faults[text], code)
        return list(map(parsed.get, column))

    def _is_blank(self, text: str, field: str) -> bool:
        if self.dialect is OWN and field in _NAMES:  # npi writes no placeholders, so "NA" is someone's name
            return not text
        translated = self.dialect is MS_PROJECT and text in translations.NOTHING
        return not text or translated or text.casefold() in cells.PLACEHOLDERS

    def _report(self, row: int, field: str, error: ValueError, code: str) -> None:
        builder, line = self.builder, self.sheet.lines[row]
        cause, remedy = cause_and_remedy(error)
        message = f"{described(builder.rows[row])}, {self.sheet.title(field)}: {cause}"
        if not isinstance(error, AmbiguousDateError):
            report = builder.warn if self._can_do_without(row, field) else builder.fault
            report(line, code, message, remedy)
        elif all(found.code != "ambiguous-date" for found in builder.diagnostics):
            builder.error(line, "ambiguous-date", message, DATE_ORDER_REMEDY)

    def _can_do_without(self, row: int, field: str) -> bool:
        """In a typed Gantt chart, a row's own dates place it whatever its other cells hold."""
        sheet = self.sheet
        if not sheet.mostly_dated or field in ("start", "finish", "due", "constraint", "constraint_date"):
            return False
        return field != "duration" or bool(
            sheet["start"][row] and (sheet["finish"][row] or sheet["due"][row])
        )

    def numbers(self, field: str) -> Numbers:
        return Numbers(self.sheet[field], self.sheet.table.grid.separator)

    def put(self, key: str, values: list[Any], default: object = None) -> None:
        for row, value in zip(self.builder.rows, values, strict=True):
            if value is not None and value != default:
                row[key] = value

    def lengths(self, field: str, code: str = "bad-value") -> list[Duration | None]:
        stated = cells.unit_in(self.sheet.title(field))
        unit, numbers = stated or self._bare_unit(field), self.numbers(field)
        given = self.builder.options.unit if field == "duration" or not stated else None
        one = given or (None if stated else self.sheet.unit)
        if field == "duration" and not one and (unit in cells.NO_FIXED_LENGTH or unit == "?"):
            self._ask_for_unit(unit)

        def single(text: str) -> Duration:
            if one and _BARE.fullmatch(text):
                return as_length(str(Duration(numbers.parse(text) * one.amount, one.unit, one.elapsed)))
            return cells.length(text, numbers, unit, self.builder.minutes_per_day)

        def parse(text: str) -> Duration:
            if self.dialect is not PLAIN or not (ends := cells.ends_of_range(text)):
                return single(text)
            low, high = map(single, ends)
            middle = _middle(text, low, high, self.builder.minutes_per_day)
            if field == "duration":
                self._ranges[text] = low, high
            return {"best": low, "worst": high}.get(field, middle)

        column = self.sheet[field]
        if self.dialect is PLAIN and unit not in ("m", "mo") and any(map(could_be_months, set(column))):
            row = next(row for row, text in enumerate(column) if could_be_months(text))
            note_ambiguous_unit(self.sheet, row, field, column[row])
        return self.of(field, parse, code)

    def _bare_unit(self, field: str) -> str:
        """Of a column whose header names none. It is "?" where days would be a poor guess."""
        sheet = self.sheet
        words = header_words(sheet.title(field))
        if self.dialect is AZURE_DEVOPS and words in ("effort", "size"):
            return "?"
        if self.dialect.bare_unit == "?":
            return "?" if field == "duration" and words != "duration" else "d"
        if self.dialect is not PLAIN:
            return self.dialect.bare_unit
        if sheet.has_header("Work Item Type", "Remaining Work", "Completed Work"):
            return "h" if sheet.has_header("Original Estimate") else "?" if field == "duration" else "d"
        if field != "duration" or field in self.builder.options.columns:
            return "d"
        in_sprints = any(_PLANS_IN_POINTS.search(header_words(header)) for header in sheet.header)
        could_be_points = (
            words == "estimate" and in_sprints and _POINTS.issuperset(filter(None, sheet[field]))
        )
        return "?" if could_be_points or "effort" in words.split() else "d"

    def _ask_for_unit(self, unit: str) -> None:
        """Once, and only if some row has no dates to give its length."""
        sheet, column = self.sheet, list(self.sheet["duration"])
        bare = [n for n, text in enumerate(column) if _BARE.fullmatch(text)]
        needed = [n for n in bare if not self._can_do_without(n, "duration")]
        for n in bare:
            column[n] = ""
        for n in needed:
            column[n] = "0d"  # so that the question is its only error
        if needed:
            counts = "could be points, hours or days" if unit == "?" else f"is in {unit}"
            message = f'"{sheet["duration"][needed[0]]}" under "{sheet.title("duration")}" {counts}'
            remedy = "How long is 1 in that column? Give it like --unit 4h or --unit 1d."
            self.builder.error(sheet.lines[needed[0]], "bad-estimate", message, remedy)
        sheet.rewrite("duration", column)

    def read(self) -> None:
        """All but dates, links, hierarchy and ranges."""
        sheet = self.sheet
        if self.dialect is PLAIN:
            self._zero_endless_work()
        for row, estimate in zip(self.builder.rows, self.lengths("duration", "bad-estimate"), strict=True):
            if estimate:
                row["estimate"] = estimate
        self._keep_typed_ranges()
        simple: dict[str, tuple[Callable[[str], object], object]] = {
            "axis": (label, ""),
            "phase": (label, ""),
            "group": (label, ""),
            "owner": (cells.first_resource if self.dialect is MS_PROJECT else label, ""),
            "kind": (cells.kind, "task"),
            "active": (cells.yes_or_no, True),
            "tags": (cells.tags, ()),
            "calendar": (self._calendar, ""),
            "servers": (lambda text: cells.servers(text, Numbers(())), 0),
            "assignments": (_json_list, None),
            "splits": (_json_list, None),
            "supplier": (label, ""),
            "quantity": (lambda text: cells.whole_number(text, self.numbers("quantity")), 0),
            "received": (lambda text: cells.whole_number(text, self.numbers("received")), 0),
            "priority": (lambda text: cells.whole_number(text, Numbers(())), DEFAULT_PRIORITY),
        }
        for field, (parse, default) in simple.items():
            if field in sheet:
                self.put(field, self.of(field, parse), default)
        if "levelling_delay" in sheet:
            self.put(
                "levelling_delay",
                [each if each and each.amount else None for each in self.lengths("levelling_delay")],
            )
        if "notes" in sheet:
            self.put("notes", sheet["notes"], "")
        if "milestone" in sheet:
            self.put(
                "kind", ["milestone" if flag else None for flag in self.of("milestone", cells.yes_or_no)]
            )
        self._read_progress()

    def _zero_endless_work(self) -> None:
        """With "ongoing" or a dash, someone says that there is no length. With no links, none is needed."""
        sheet, column = self.sheet, list(self.sheet["duration"])
        if sheet.mostly_dated or not any(map(_ENDLESS.fullmatch, set(column))):
            return
        if any(sheet["predecessors"]) or any(sheet["successors"]):
            return
        for n in (n for n, text in enumerate(column) if _ENDLESS.fullmatch(text)):
            message = f'{described(self.builder.rows[n])} has no length, but "{column[n]}"'
            self.builder.warn(sheet.lines[n], "undated", message, "It takes no time until it has one.")
            column[n] = "0d"
        sheet.rewrite("duration", column)

    def _keep_typed_ranges(self) -> None:
        """Unless the row's own dates give its length."""
        sheet, rows = self.sheet, self.builder.rows
        found = [n for n, text in enumerate(sheet["duration"]) if text in self._ranges]
        for n in found:
            if self._can_do_without(n, "duration"):
                del rows[n]["estimate"]
            else:
                rows[n]["range"] = self._ranges[sheet["duration"][n]]
        if (n := next((n for n in found if "range" in rows[n]), -1)) >= 0:
            cell = f'{described(rows[n])}: "{sheet["duration"][n]}"'
            message = (
                f"{cell} is read as its best and worst case, and their middle, {rows[n]['estimate']}, as"
            )
            self.builder.note(
                sheet.lines[n], "length-range", f"{message} its estimate. So is any other range"
            )

    def _calendar(self, name: str) -> str:
        joined = self.builder.options.joins
        if name in self.builder.settings.get("calendars", ()) or (joined and name in joined.calendars):
            return name
        if name.casefold() == "standard":
            return ""
        remedy = "Define it under calendars in a program file that lists this table under plans."
        raise ValueError(f'the calendar "{name[:80]}" is not defined. {remedy}')

    def read_ranges(self) -> None:
        """A side that is not given is the estimate, which may have come from the row's dates."""
        if "best" not in self.sheet and "worst" not in self.sheet:
            return
        for row, best, worst in zip(
            self.builder.rows, self.lengths("best"), self.lengths("worst"), strict=True
        ):
            ends = (best or row.get("estimate"), worst or row.get("estimate"))
            if (best or worst) and all(ends):
                row["range"] = ends

    def _read_progress(self) -> None:
        sheet = self.sheet
        if "percent_complete" in sheet:
            numbers = self.numbers("percent_complete")
            scale = 1 if self.dialect is GANTT_PROJECT or self._has_whole_percents(numbers) else 100
            parse = partial(cells.percent, numbers=numbers, scale=scale)
            self.put("percent_complete", self.of("percent_complete", parse), 0)
        if "status" in sheet:
            self.put("percent_complete", [100.0 if cells.is_done(text) else None for text in sheet["status"]])
            self._read_cancelled()
        if "remaining" in sheet:
            self._read_remaining()

    def _read_cancelled(self) -> None:
        cancelled = set(filter(cells.is_cancelled, set(self.sheet["status"])))
        rows = [n for n, status in enumerate(self.sheet["status"]) if status in cancelled]
        for n in rows:
            self.builder.rows[n]["active"] = False
        if rows:
            message = f"{pluralize(len(rows), 'task is', 'tasks are')} cancelled, and so inactive"
            self.builder.note(self.sheet.lines[rows[0]], "cancelled", message)

    def _read_remaining(self) -> None:
        for row, left in zip(self.builder.rows, self.lengths("remaining"), strict=True):
            if left and self.dialect in (JIRA, AZURE_DEVOPS):
                row.setdefault("estimate", left)
            # Jira and MS Project repeat the estimate here until work is logged.
            says_nothing = left == row.get("estimate") or row.get("percent_complete") == 100
            if left and not (self.dialect.exported and says_nothing):
                row["remaining"] = left

    def _has_whole_percents(self, numbers: Numbers) -> bool:
        for text in set(self.sheet["percent_complete"]):
            try:
                if numbers.parse(text) > 1:
                    return True
            except ValueError:
                continue  # it has its own sign, or is reported with its row
        return False


def _middle(text: str, low: Duration, high: Duration, minutes_per_day: int) -> Duration:
    least, most = low.minutes(minutes_per_day), high.minutes(minutes_per_day)
    if least > most or low.elapsed != high.elapsed:
        raise ValueError(f'"{text}" is not a range of lengths. Write it like 2-3 days.')
    if low.unit == high.unit:
        return Duration((low.amount + high.amount) / 2, low.unit, low.elapsed)
    return Duration.of_minutes((least + most) // 2, minutes_per_day, elapsed=low.elapsed)


def _json_list(text: str) -> list[object]:
    try:
        if isinstance(listed := json.loads(text), list):
            return listed
    except (ValueError, RecursionError):
        pass
    raise ValueError(f'"{text[:80]}" is not a list as npi writes it. Restore it, or empty the cell.')


def could_be_months(text: str) -> bool:
    found = _LEADING_M.match(text)
    return found is not None and 0 < float(found[1].replace(",", ".")) <= _MAX_MONTHS


def note_ambiguous_unit(sheet: Sheet, row: int, field: str, text: str) -> None:
    """Once, and only as a note: `m` has a documented meaning, which `--strict` accepts."""
    builder, code = sheet.builder, "ambiguous-unit"
    if all(found.code != code for found in builder.diagnostics):
        cell = f'{described(builder.rows[row])}, {sheet.title(field)}: the m in "{text[:80]}"'
        message = f"{cell} is read as minutes, here and in any other row"
        builder.note(sheet.lines[row], code, message, "Write min for minutes, or mo for months.")
