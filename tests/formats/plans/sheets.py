"""Ways to make a Gantt chart by hand, and to see how it was read. 1 March 2027 is a Monday."""

import io
import zipfile
from datetime import timedelta

import openpyxl
from openpyxl.chart import BarChart
from openpyxl.styles import Font, PatternFill

from npi.services.imports.file_schedules import schedule_file
from tests.formats.plans.reading import MONDAY, workbook, xml


def march(day):
    return MONDAY + timedelta(days=day - 1)


def styled(rows, bold=(), fills=None, grouped=(), merged=(), indents=None, chart=False, hidden=(), struck=()):
    book = openpyxl.load_workbook(io.BytesIO(workbook(rows, indents, merged=merged)))
    sheet, data = book.active, io.BytesIO()
    for cell in bold:
        sheet[cell].font = Font(bold=True)
    for cells, colour in (fills or {}).items():
        for cell in (cell for row in sheet[cells] for cell in row):
            cell.fill = PatternFill("solid", fgColor=colour)
    for line in grouped:
        sheet.row_dimensions[line].outlineLevel = 1
    for cell in struck:
        sheet[cell].font = Font(strike=True)
    for line in hidden:
        sheet.row_dimensions[line].hidden = True
    if chart:
        sheet.add_chart(BarChart(barDir="bar"), "H2")
    book.save(data)
    return data.getvalue()


def two_sheets(first, second, title="Other"):
    """The first is open."""
    book, data = openpyxl.load_workbook(io.BytesIO(workbook(first))), io.BytesIO()
    other = book.create_sheet(title)
    for row in second:
        other.append(row)
    book.save(data)
    return data.getvalue()


def dates(reading):
    schedule = schedule_file(reading)
    timings = (schedule.timing(task.id) for task in reading.program.tasks if task.active)
    return {each.task.title: f"{each.early_start:%-d %b} - {each.early_finish:%-d %b}" for each in timings}


def parents(reading):
    titles = {task.id: task.title for task in reading.program.tasks}
    return {task.title: titles[task.parent] for task in reading.program.tasks if task.parent}


def said(reading, code):
    (found,) = (each for each in reading.diagnostics if each.code == code)
    return found.message


SECTIONS = {"Solder": "Boards", "Inspect": "Boards", "Cable": "Racks"}


TOTALLED = [
    ["Task", "Start", "End"],
    ["Boards", march(1), march(10)],
    ["Solder", march(1), march(5)],
    ["Inspect", march(8), march(10)],
    ["Racks", march(11), march(19)],
    ["Cable", march(11), march(19)],
]


def with_shapes(data, corners, by_size=False):
    """Rectangles, each from one (column, row) to another. Both count from 0, and may be fractions.

    `by_size` anchors them as Google Sheets does. It takes the default sizes of cells.
    """
    wide, high = (562_000, 190_500) if by_size else (600_000, 200_000)

    def corner(tag, column, row):
        offsets = {"colOff": round(column % 1 * wide), "rowOff": round(row % 1 * high)}
        return xml(tag, col=int(column), row=int(row), **offsets)

    def anchor(first, last):
        size = f'<ext cx="{round((last[0] - first[0]) * wide)}" cy="{round((last[1] - first[1]) * high)}"/>'
        shape = xml("sp", xml("spPr", xml("xfrm", size)))
        if by_size:
            return xml("oneCellAnchor", corner("from", *first), size, shape)
        return xml("twoCellAnchor", corner("from", *first), corner("to", *last), shape)

    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/drawing"
    relation = f'<Relationship Id="rId1" Type="{kind}" Target="../drawings/drawing1.xml"/>'
    with zipfile.ZipFile(book := io.BytesIO(data), "a") as archive:
        archive.writestr("xl/worksheets/_rels/sheet1.xml.rels", xml("Relationships", relation))
        archive.writestr("xl/drawings/drawing1.xml", xml("wsDr", *(anchor(*each) for each in corners)))
    return book.getvalue()
