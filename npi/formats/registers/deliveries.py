"""A team's sheet of deliveries, as a table."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from npi.formats.input_file import InputFile
from npi.formats.plans.names import folded, label
from npi.formats.plans.table.cells import is_yes_or_no, yes_or_no
from npi.formats.registers.rows import Headers, ListTable, Row, day_of, identifier
from npi.formats.tabular.numbers import Numbers
from npi.formats.tabular.table import Table, find_table
from npi.model.dates import DateOrder, Dates, date_of
from npi.model.diagnostics import raise_errors
from npi.model.formatting import truncated_list
from npi.model.plan.deliveries import deliveries_in, in_hand
from npi.model.plan.tasks import MAX_QUANTITY, Task

MAX_DELIVERY_ROWS = 20_000

HEADER = (
    *("ID", "Part", "Supplier", "Owner", "Quantity", "Promised", "Received", "Arrived"),
    *("Needed by", "Deadline", "Phase", "Axis", "Notes"),
)
_HEADERS = Headers(
    id="id, delivery id, task id",
    part="part, part name, delivery, item, item name, component, material, part description, "
    "item description, description, name, part number, part no, p/n, mpn, sku",
    supplier="supplier, supplier name, vendor, vendor name, manufacturer, odm, source",
    owner="owner, dri, buyer, responsible",
    quantity="quantity, qty, qty ordered, quantity ordered, ordered qty, order qty, order quantity, units",
    promised="current promise, latest promise, current eta, revised eta, new eta, latest eta, promised, "
    "promised date, promise date, promise, promised eta, eta, eta date, commit date, committed date, "
    "committed, supplier commit, expected, expected date, expected delivery, dock date, delivery date, "
    "due date, due",
    received="qty received, quantity received, received qty, received quantity, rcvd qty, qty rcvd, "
    "received, rcvd, in hand, on hand",
    arrived="arrived, arrived on, arrival date, received on, received date, date received, delivered, "
    "delivered on, actual arrival, actual delivery, actual date, received",
    status="status, state, delivery status",
    needed_by="needed by task, needed for, for task, task, used by, used in, feeds, blocks, build, "
    "for build, needed by, need by, required by, required for",
    deadline="deadline, need by date, needed by date, need date, required date, need by, needed by",
    phase="phase",
    axis="axis",
    notes="notes, note, comments, comment, remarks",
)
_ARRIVED = frozenset(("arrived", "received", "delivered", "done", "complete", "completed", "inhand", "all"))
_CANCELLED = frozenset(("cancelled", "canceled", "void"))
_DATE = re.compile(
    r"(?i)(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|[2-9]\d)"
    r"|(?:\d\d?\W)?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W+(?:\d\d?\W+)?\d{2,4})"
    r"(?:[ T][\d:]+)?"
)
_SERIAL = re.compile(r"[45][0-9]{4}")
"""A date whose cell has lost its format."""
_COUNT = re.compile(
    r"(?i)(?:x ?)?([\d.,' ]+?) ?(?:x|pcs?|pieces?|ea|each|units?|sets?|(?:/|of) ?[\d.,' ]+)?\.?"
)


class DeliveryRow(NamedTuple):
    """An empty cell is None, and says nothing."""

    line: int
    id: str = ""
    part: str = ""
    supplier: str | None = None
    owner: str | None = None
    quantity: int | None = None
    promised: date | None = None
    received: int | None = None
    arrived: date | None = None
    complete: bool = False
    partial: bool = False
    """Both are what its words say, whatever its numbers do."""
    needed_by: tuple[str, ...] = ()
    deadline: date | None = None
    phase: str | None = None
    axis: str | None = None
    notes: str | None = None


def header_score(header: Sequence[str]) -> int:
    """0 unless it looks like that of a sheet of deliveries. A plan or a list of actions has due dates too."""
    columns = _HEADERS.columns(header)
    if columns.keys().isdisjoint(("id", "part")) or {"duration", "severity"} & set(map(folded, header)):
        return 0
    dated = "promised" in columns and not folded(header[columns["promised"]]).startswith("due")
    return len(columns) if dated or columns.keys() & {"supplier", "quantity"} else 0


def lacking(header: Sequence[str]) -> str:
    """A bill of materials names parts and suppliers too, but no dates."""
    return (
        '"Promised" or "ETA"' if _HEADERS.columns(header).keys().isdisjoint(("promised", "arrived")) else ""
    )


def find_deliveries(source: InputFile) -> Table:
    table = find_table(source, header_score)
    if table is None or not table.score:
        remedy = 'Head its columns "Part", "Supplier", "Quantity" and "Promised" or "ETA".'
        raise source.error("no-deliveries", "It has no table of deliveries", remedy)
    return table


def read_deliveries(
    source: InputFile, table: Table, date_order: DateOrder | None = None
) -> tuple[list[DeliveryRow], ListTable]:
    """Any error refuses the whole table. The `ListTable` holds the warnings, and places further ones."""
    sheet = ListTable(source, table, _HEADERS.columns(table.header), MAX_DELIVERY_ROWS, date_order)
    rows = list(_Reader(sheet, date_order).rows())
    raise_errors(sheet.diagnostics)
    return rows, sheet


def delivery_ids(table: Table) -> set[str]:
    """Those that a plan can link to. There, a bare number is one of its own rows."""
    at = _HEADERS.columns(table.header).get("id")
    ids = (identifier(cells[at]) for _, cells in table.rows()) if at is not None else ()
    return {name for name in ids if name and not name.isdigit()}


def delivery_rows(tasks: Sequence[Task]) -> Iterator[Sequence[str | int | date | None]]:
    """The header, and then a row for each delivery in a plan. `read_deliveries` reads them back."""
    followers: dict[str, list[str]] = {task.id: [] for task in deliveries_in(tasks)}
    for task in tasks:
        for name in followers.keys() & {link.predecessor for link in task.after}:
            followers[name].append(task.id)
    yield HEADER
    for task in deliveries_in(tasks):
        arrived = date_of(task.actual_finish) if task.actual_finish else "yes" * task.finished
        yield (
            *(task.id, task.name, task.supplier, task.owner, task.quantity, task.promised),
            *(in_hand(task) or None, arrived or None, "\n".join(followers[task.id])),
            *(task.deadline and date_of(task.deadline), task.phase, task.axis, task.notes),
        )


class _Reader:
    def __init__(self, sheet: ListTable, order: DateOrder | None) -> None:
        self._sheet = sheet
        # One column alone is often too short to settle the order of day and month.
        self._dates = Dates(self._cells("promised", "arrived", "received", "deadline", "needed_by"), order)
        self._numbers = Numbers(self._cells("quantity"), sheet.table.grid.separator)

    def _cells(self, *fields: str) -> Iterable[str]:
        return (cell for field in fields for cell in self._sheet.column(field))

    def rows(self) -> Iterator[DeliveryRow]:
        left_out = []
        for row in self._sheet.rows:
            if folded(row.cells.get("status", "")) in _CANCELLED or sum(map(bool, row.cells.values())) < 2:
                left_out.append(str(row.line))
            elif row.cells.get("id") or row.cells.get("part"):
                yield DeliveryRow(row.line, **self._fields(row))
            else:
                self._sheet.report(row.line, "The row names no part", "Give it a name or an id.")
        if left_out:
            lines = truncated_list(left_out, 20)
            message = f"Rows that are cancelled, or hold only one cell, are left out: {lines}"
            self._sheet.report(None, message, "Remove a cancelled delivery from the plan.", "warning")

    def _fields(self, row: Row) -> dict[str, Any]:
        readers: dict[str, Callable[[str], Mapping[str, object]]] = {
            "id": lambda text: {"id": identifier(text)},
            "quantity": lambda text: {"quantity": self._count(text) or None},
            "promised": lambda text: {"promised": self._day(text)},
            "deadline": lambda text: {"deadline": self._day(text)},
            "received": self._receipt,
            "arrived": lambda text: (
                {"arrived": self._day(text)} if _SERIAL.fullmatch(text) else self._receipt(text)
            ),
            "status": _status,
            "needed_by": self._need,
            "notes": lambda text: {"notes": text},
        }
        fields: dict[str, Any] = {}
        for field, text in row.cells.items():
            try:
                if text:
                    fields |= readers[field](text) if field in readers else {field: label(identifier(text))}
            except ValueError as error:
                self._sheet.report_cell(row, field, error)
        if _SERIAL.fullmatch(text := row.cells.get("received", "")) and int(text) > 2 * (
            fields.get("quantity") or 0
        ):
            doubt = ValueError(
                f'"{text}" could be a count or a date. Write it like {int(text):,} pcs, or 2027-03-01.'
            )
            self._sheet.report_cell(row, "received", doubt)
        return fields

    def _day(self, text: str) -> date:
        return day_of(text, self._dates)

    def _count(self, text: str) -> int:
        digits = found[1] if len(text) < 60 and (found := _COUNT.fullmatch(text)) else text
        whole = re.fullmatch(r"[1-9]\d{0,2}(?:[.,](?!000$)\d{3}|,000)(?:[.,]\d{3})*", digits)  # no fractions
        number = float(re.sub("[.,]", "", digits)) if whole else self._numbers.parse(digits)
        if number % 1 or not 0 <= number <= MAX_QUANTITY:
            raise ValueError(f'"{text[:80]}" is not a whole number up to {MAX_QUANTITY:,}. Write it like 64.')
        if re.fullmatch(r"\d{1,3}\.000", digits):
            raise ValueError(
                f'"{text}" could be {digits[:-4]} or {digits[:-4]}000. Write it without the point.'
            )
        return int(number)

    def _receipt(self, text: str) -> Mapping[str, object]:
        """Teams write a count, a date or a word under the same headers."""
        if _COUNT.fullmatch(text[:60]) and not re.fullmatch(r"\d+([./])\d\d?\1\d+\.?", text):
            return {"received": self._count(text)}
        if is_yes_or_no(text):
            return {"complete": True} if yes_or_no(text) else {}
        return _status(text) or {"arrived": self._day(text)}

    def _need(self, text: str) -> Mapping[str, object]:
        """A date, or what waits for it."""
        if _DATE.fullmatch(text):
            return {"deadline": self._day(text)}
        return {"needed_by": tuple(filter(None, map(identifier, text.splitlines())))}


def _status(text: str) -> Mapping[str, object]:
    if folded(text).startswith("partial"):
        return {"partial": True}
    return {"complete": True} if folded(text) in _ARRIVED else {}
