"""Writes a plan as CSV or Excel, in the columns that the reader knows."""

import csv
import io
import json
from collections.abc import Callable, Sequence
from datetime import date, datetime, time
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from npi.formats.plan_export import Cell, Computed, Export, storable
from npi.formats.plans.embedded_settings import as_cells, settings_text
from npi.formats.plans.table.cells import guarded
from npi.formats.plans.table.dialects import RESULT_HEADERS
from npi.formats.plans.table.links import written_link
from npi.model.plan.tasks import DEFAULT_PRIORITY, Plan, Task

if TYPE_CHECKING:
    from openpyxl.cell import Cell as ExcelCell


_MAX_INDENT, _MAX_WIDTH, _ROWS_MEASURED = 15, 50, 200
_FIRST = ("ID", "Name", "Duration", "Predecessors")
_ALWAYS = (*_FIRST, "Owner", "% complete", "Actual start", "Actual finish")
_INPUTS: dict[str, Callable[[Task], object]] = {
    "ID": lambda task: task.id,
    "Name": lambda task: task.name,
    "Duration": lambda task: task.estimate and str(task.estimate),
    "Predecessors": lambda task: ", ".join(map(written_link, task.after)),
    "Parent": lambda task: task.parent,
    "Axis": lambda task: task.axis,
    "Phase": lambda task: task.phase,
    "Product group": lambda task: task.group,
    "Owner": lambda task: task.owner,
    "% complete": lambda task: task.percent_complete and f"{task.percent_complete:.10g}%",
    "Actual start": lambda task: task.actual_start,
    "Actual finish": lambda task: task.actual_finish,
    "Remaining": lambda task: task.remaining and str(task.remaining),
    "Kind": lambda task: task.kind != "task" and task.kind,
    "Promised": lambda task: task.promised,
    "Supplier": lambda task: task.supplier,
    "Quantity": lambda task: task.quantity,
    "Received": lambda task: task.received,
    "Deadline": lambda task: task.deadline,
    "Constraint type": lambda task: task.constraint and task.constraint.type.replace("_", " "),
    "Constraint date": lambda task: task.constraint and task.constraint.date,
    "Task mode": lambda task: task.manual and "manual",
    "Manual start": lambda task: task.manual and task.manual.start,
    "Manual finish": lambda task: task.manual and task.manual.finish,
    "Baseline finish": lambda task: task.baseline_finish,
    "Calendar": lambda task: task.calendar,
    "Levelling delay": lambda task: task.levelling_delay and str(task.levelling_delay),
    "Resume date": lambda task: task.resume,
    "npi assignments": lambda task: task.assignments is not None and _as_json(task, "assignments"),
    "npi splits": lambda task: task.splits and _as_json(task, "splits"),
    "Best case": lambda task: task.range and str(task.range[0]),
    "Worst case": lambda task: task.range and str(task.range[1]),
    "Servers": lambda task: _pools(task.servers) if isinstance(task.servers, dict) else task.servers,
    "Levelling priority": lambda task: task.priority != DEFAULT_PRIORITY and str(task.priority),
    "Active": lambda task: not task.active and "no",
    "Tags": lambda task: ", ".join(task.tags),
    "Notes": lambda task: task.notes,
}
_OUTPUTS: dict[str, Callable[[Computed], Cell]] = {
    "Forecast start": lambda computed: computed.start,
    "Forecast finish": lambda computed: computed.finish,
    RESULT_HEADERS[0]: lambda computed: round(computed.total_float_days, 2),
    RESULT_HEADERS[1]: lambda computed: "yes" if computed.critical else "no",
}


def write_csv(export: Export) -> bytes:
    columns = _columns(export, [task for task, _ in export.outline()])
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(columns)
    table.writerows(map(_as_text, row) for row in zip_longest(*columns.values()))
    return text.getvalue().encode("utf-8-sig", "replace")  # without the mark, Excel garbles all but ASCII


def write_excel(export: Export) -> bytes:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    outline = list(export.outline())
    columns = _columns(export, [task for task, _ in outline])
    book, bold, summaries = Workbook(write_only=True), Font(bold=True), {task.parent for task in export.rows}
    sheet = book.create_sheet("Plan")
    for number, header in enumerate(columns, start=1):
        width = {"Name": 45, "Predecessors": 28, "Notes": 45}.get(header, 18)
        sheet.column_dimensions[get_column_letter(number)].width = width
    sheet.freeze_panes = "C2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{len(outline) + 1}"
    sheet.append([_excel_cell(sheet, header, font=bold) for header in columns])
    styles = ((depth, task.id in summaries) for task, depth in outline)
    for row in zip_longest(*columns.values()):
        cells = [_excel_cell(sheet, value) for value in row]
        depth, is_summary = next(styles, (0, False))  # the settings may run on below the tasks
        if depth or is_summary:
            name = cells[_FIRST.index("Name")]
            name.alignment, name.font = Alignment(indent=min(depth, _MAX_INDENT)), Font(bold=is_summary)
        sheet.append(cells)
    for title, rows in export.lists:
        _fill_list(book.create_sheet(title), rows)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def _fill_list(sheet: Any, rows: Sequence[Sequence[Cell]]) -> None:
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    for number, column in enumerate(zip_longest(*rows[:_ROWS_MEASURED]), start=1):
        widest = max(len(str(cell or "")) for cell in column)
        sheet.column_dimensions[get_column_letter(number)].width = min(widest + 4, _MAX_WIDTH)
    sheet.freeze_panes, sheet.auto_filter.ref = "B2", f"A1:{get_column_letter(len(rows[0]))}{len(rows)}"
    sheet.append([_excel_cell(sheet, header, font=Font(bold=True)) for header in rows[0]])
    for row in rows[1:]:
        sheet.append([_excel_cell(sheet, value) for value in row])


def _columns(export: Export, tasks: list[Task]) -> dict[str, list[Any]]:
    """Beyond the main ones, only those that some task uses."""
    inputs = {header: [value(task) or None for task in tasks] for header, value in _INPUTS.items()}
    computed = [export.computed.get(task.id) for task in tasks]
    outputs = {header: [each and value(each) for each in computed] for header, value in _OUTPUTS.items()}
    used = {header: cells for header, cells in inputs.items() if header in _ALWAYS or any(cells)}
    keys = Plan.model_fields.keys() - {"tasks"}
    text = settings_text(export, keys, export.status_date)
    settings: list[Cell] = [*as_cells(text)]
    if (between := len(tasks) - 2 * len(settings)) >= 0:
        settings = [*settings, *[None] * between, *settings]  # deleting the first task must not lose them
    return {header: used[header] for header in _FIRST} | outputs | used | {"npi settings": settings}


def _as_json(task: Task, key: str) -> str:
    return json.dumps(task.model_dump(mode="json", include={key})[key], ensure_ascii=False)


def _pools(servers: dict[str, int]) -> str:
    return ", ".join(f"{pool}: {count}" for pool, count in servers.items())


def _as_text(value: Cell) -> object:
    if isinstance(value, datetime):
        separator = "T" if value.time() == time() else " "  # or a midnight would be read as its whole day
        return value.isoformat(separator, "seconds" if value.second else "minutes")
    return guarded(value) if isinstance(value, str) else value


def _excel_cell(sheet: Any, value: Cell, **style: object) -> "ExcelCell":
    from openpyxl.cell import WriteOnlyCell

    if isinstance(value, datetime) and value.time() == time():
        value = str(_as_text(value))  # a date cell could not tell it from the whole day
    cell = WriteOnlyCell(sheet, storable(value) if isinstance(value, str) else value)  # type: ignore[arg-type]
    if isinstance(value, str):
        # Never a formula, and still text once it is edited: 0402 keeps its zero.
        cell.data_type, cell.number_format = "s", "@" if len(value) < 256 else "General"
    elif isinstance(value, date):
        cell.number_format = "yyyy-mm-dd hh:mm" if isinstance(value, datetime) else "yyyy-mm-dd"
    for name, setting in style.items():
        setattr(cell, name, setting)
    return cell
