"""A team's risk register, as a table."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

from npi.formats.input_file import InputFile
from npi.formats.plans.names import folded, label, slug
from npi.formats.plans.table.cells import length, unit_in
from npi.formats.registers.rows import Headers, ListTable, Row, identifier
from npi.formats.tabular.numbers import Numbers
from npi.formats.tabular.table import Table
from npi.model.dates import DateOrder
from npi.model.diagnostics import MAX_SUGGESTIONS, raise_errors, suggest
from npi.model.formatting import truncated_list
from npi.model.program.program import Program
from npi.model.registers.risks import MAX_RISKS, Risk, as_probability, percent_text

HEADER = ("id", "name", "probability", "impact", "task", "owner", "mitigation", "retire_by", "state")
_HEADERS = Headers(
    id="id, risk id, risk no, risk number, key, ref, no, number",
    name="name, risk name, risk title, title, risk, summary, risk description, description, risk statement",
    probability="probability, probability percent, prob, likelihood, chance, probability of occurrence, p",
    impact="impact days, impact working days, impact weeks, impact wks, schedule impact, "
    "schedule impact days, schedule impact weeks, "
    "time impact, delay, delay days, delay weeks, slip, slip days, days, impact",
    task="task, task id, affected task, task affected, affects, linked task, related task, impacted task, "
    "task name, activity, activity id",
    owner="owner, risk owner, dri, assignee, assigned to, responsible, who",
    mitigation="mitigation, mitigation plan, mitigations, mitigation strategy, response, response plan",
    retire_by="retire by, retire by date, retire date, retirement date, due, due date, target date, close by",
    state="state, status, risk status, risk state",
)
_STATES = {
    "open": "open, active, new, identified, monitoring, watch, watching, mitigating, in progress, accepted",
    "retired": "retired, closed, done, resolved, mitigated, avoided, expired, cancelled, canceled",
    "occurred": "occurred, occured, happened, realised, realized, materialised, materialized, triggered",
}
_STATE_OF = {folded(word): state for state, words in _STATES.items() for word in words.split(",")}
_RATING = re.compile(
    r"(?:\d\W+)?(?:very ?)?(?:high|medium|med|moderate|low|h|m|l|vh|vl|critical|major|minor|severe|rare|"
    r"unlikely|possible|likely|almost certain|red|amber|green)(?:\W+\d\W*)?",
    re.IGNORECASE,
)
_MAX_SCORE = 10
"""Whole numbers up to this, with no unit, may be a rating."""


class RiskRow(NamedTuple):
    line: int
    id: str
    fields: dict[str, Any]
    """As in the program file, for each column that is there. None is an empty cell."""


def header_score(header: Sequence[str]) -> int:
    """0 unless it looks like a risk register's."""
    columns = _HEADERS.columns(header)
    return len(columns) if "probability" in columns and len(columns) > 1 else 0


def lacking(header: Sequence[str]) -> str:
    columns = _HEADERS.columns(header)
    missing = [f'"{field}"' for field in ("probability", "impact", "task") if field not in columns]
    return " or ".join(missing) or ("of ids" if columns.keys().isdisjoint(("id", "name")) else "")


def read_risks(
    source: InputFile,
    table: Table,
    program: Program,
    date_order: DateOrder | None = None,
    task_ids: Mapping[str, str] | None = None,
) -> tuple[list[RiskRow], ListTable]:
    """Any error refuses the whole table. The `ListTable` holds the warnings, and places further ones."""
    sheet = ListTable(source, table, _HEADERS.columns(table.header), MAX_RISKS, date_order)
    if missing := lacking(table.header):
        remedy = (
            "A risk needs an id or a name, a probability, an impact such as 15d, and the task that it delays."
        )
        sheet.report(table.header_line, f"It has no column {missing}", remedy)
        raise_errors(sheet.diagnostics)
    rows = list(_Reader(sheet, program, task_ids or {}).rows())
    raise_errors(sheet.diagnostics)
    return rows, sheet


def risk_rows(risks: Iterable[Risk]) -> Iterator[Sequence[str | date | None]]:
    """The header, and then a row for each. `read_risks` reads them back."""
    yield HEADER
    for risk in risks:
        terms = percent_text(risk.probability), str(risk.impact), risk.task
        yield risk.id, risk.name, *terms, risk.owner, risk.mitigation, risk.retire_by, risk.state


class _Reader:
    def __init__(self, sheet: ListTable, program: Program, renamed: Mapping[str, str]) -> None:
        self._sheet, self._program, self._renamed = sheet, program, renamed
        self._numbers = {
            field: Numbers(sheet.column(field), sheet.table.grid.separator)
            for field in ("probability", "impact")
        }
        self._bare = {field: self._bare_numbers(field) for field in self._numbers}
        self._task_ids = {task.id for task in program.tasks}
        self._tasks: dict[str, dict[str, None]] = defaultdict(dict)
        for task in program.tasks:
            for name in (task.id, task.name):
                self._tasks[folded(name)][task.id] = None
        self._by_name = {folded(risk.name): risk.id for risk in program.risks if risk.name}

    def rows(self) -> Iterator[RiskRow]:
        first: dict[str, int] = {}
        for row in self._sheet.rows:
            name = row.cells.get("name", "")
            risk_id = identifier(row.cells.get("id", ""))
            if sum(map(bool, row.cells.values())) < 2:
                text = next(filter(None, row.cells.values()), "")[:80]
                self._sheet.report(
                    row.line, f'This row is left out, as it holds only "{text}"', severity="warning"
                )
            elif not (risk_id := risk_id or (name and (self._by_name.get(folded(name)) or slug(name)))):
                self._sheet.report(row.line, "The risk has neither an id nor a name", "Give it one.")
            elif first.setdefault(risk_id, row.line) != row.line:
                message = f'The risk "{risk_id}" is also in row {first[risk_id]}'
                self._sheet.report(row.line, message, "Give each its own id.")
            else:
                yield RiskRow(row.line, risk_id, self._fields(row))

    def _fields(self, row: Row) -> dict[str, Any]:
        closed = _STATE_OF.get(folded(row.cells.get("state", "")), "open") != "open"
        parsers: dict[str, Callable[[str], str]] = {
            "probability": self._probability,
            "impact": self._impact,
            "task": lambda text: self._task(identifier(text), closed),
            "owner": label,
            "retire_by": lambda text: self._sheet.day("retire_by", text).isoformat(),
            "state": _state,
        }
        fields = {}
        for field, text in row.cells.items():
            try:
                fields[field] = parsers.get(field, str)(text) if text else None
            except ValueError as error:
                self._sheet.report_cell(row, field, error)
        fields.pop("id", None)
        return fields

    def _bare_numbers(self, field: str) -> set[float]:
        found = set()
        for cell in set(self._sheet.column(field)):
            with suppress(ValueError):
                found.add(self._numbers[field].parse(cell))
        return found

    def _probability(self, text: str) -> str:
        """The header and the column's other cells settle what a bare number is."""
        if _RATING.fullmatch(text):
            raise ValueError(f'"{text}" is a rating, and teams mean different odds by it. Write it like 40%.')
        marked = text.endswith(("%", "\uff05"))
        try:
            number = self._numbers["probability"].parse(text[:-1] if marked else text)
        except ValueError:
            raise ValueError(f'"{text[:80]}" is not one probability. Write it like 40% or 0.4.') from None
        in_percent = marked or (0 < number <= 100 and self._is_percentage(text, number))
        return percent_text(as_probability(f"{number:.8g}{'%' if in_percent else ''}"))

    def _is_percentage(self, text: str, number: float) -> bool:
        bare, header = self._bare["probability"], self._sheet.header("probability")
        headed = bool(re.search(r"%|percent|pct|\b100\b", header, re.IGNORECASE))
        has_fractions = any(0 < each < 1 for each in bare)
        if max(bare) <= 1 and has_fractions and not headed:
            return False
        if not has_fractions and (headed or max(bare) > _MAX_SCORE):
            return True
        if number <= 1:
            meanings = f"{number:g}% or {100 * number:g}%"
        else:
            meanings = (
                f"{number:g}%, or a rating" if number <= _MAX_SCORE else f"{number:g}%, beside fractions"
            )
        raise ValueError(
            f'"{text}" is ambiguous: it could be {meanings}. Write each probability with a % sign.'
        )

    def _impact(self, text: str) -> str:
        if re.fullmatch(r"[\d.,]+ ?m", text, re.IGNORECASE):
            raise ValueError(f'"{text}" could be months, minutes or money. Write the delay, like 15d or 2mo.')
        if _RATING.fullmatch(text) and not re.fullmatch(r"\d ?h", text, re.IGNORECASE):
            raise ValueError(f'"{text}" is a rating, not a length. Write the delay, like 15d or 3w.')
        header, bare = self._sheet.header("impact"), self._bare["impact"]
        unit = unit_in(header)
        scaled = re.search(r"\d ?(?:-|\u2013|to) ?\d|score|rating|[$€£]|cost|usd", header, re.IGNORECASE)
        small = folded(header) == "impact" and bare and bare <= {1, 2, 3, 4, 5}
        if not unit and (scaled or small) and not re.search(r"[^\W\d]", text):
            raise ValueError(
                f'"{text}" could be days, or a rating or a cost. Write it with its unit, like 3d.'
            )
        return str(length(text, self._numbers["impact"], unit or "d", self._program.minutes_per_day))

    def _task(self, text: str, closed: bool) -> str:
        """By its id, or else its name. A closed risk's task may have left the plan."""
        text = self._renamed.get(text, text)
        found = [text] if text in self._task_ids else list(self._tasks.get(folded(text) or text, ()))
        if len(found) > 1:
            raise ValueError(f'"{text}" could be the task {truncated_list(found)}. Give its id.')
        if found or closed:
            return found[0] if found else label(text)
        few_errors = len(self._sheet.diagnostics) < MAX_SUGGESTIONS
        names = (name for task in self._program.tasks for name in (task.id, task.name) if name and few_errors)
        remedy = suggest(text, names, "Give one task's id or name.")
        raise ValueError(f'"{text[:80]}" is not a task of the plan. {remedy}')


def _state(text: str) -> str:
    if state := _STATE_OF.get(folded(text)):
        return state
    raise ValueError(f'"{text[:80]}" is not a state of a risk. Use open, retired or occurred.')
