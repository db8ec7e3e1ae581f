"""Workbooks as a TPM keeps them."""

import io
from datetime import date

import openpyxl

SIX_SHEETS = {
    "Read me": [["Ask the TPM before you change this file"]],
    "Bug list": [
        ["Atlas bugs"],
        [],
        ["ID", "Title", "Severity", "Priority", "Status", "Owner", "Phase", "Axis", "Due date"],
        ["HW-1", "Retimer drops the link", "P1", "High", "Open", "board-lead", "DVT", "", date(2027, 4, 9)],
        ["HW-2", "=Label is crooked", "P3", "Low", "Closed", "board-lead", "DVT", "", None],
    ],
    "Schedule": [
        ["ID", "Task", "Duration", "Predecessors", "Phase"],
        [1, "Assemble", "5d", "D-1", "DVT"],
        [2, "Burn-in", "10d", 1, "DVT"],
    ],
    "Sheet3": [["S/N", "Hostname", "BMC version"], ["SN-001", "t01", "1.10"], ["SN-002", "t02", "1.10"]],
    "Risks": [
        ["ID", "Risk", "Likelihood", "Impact (days)", "Task", "Owner"],
        ["R1", "Respin", "40%", 15, 2, "board-lead"],
    ],
    "Long-lead parts": [
        ["ID", "Part", "Vendor", "Qty", "ETA", "Needed by"],
        ["D-1", "Trays", "tray-supplier", 64, date(2027, 3, 12), None],
        ["D-2", "Optics", "optics-supplier", 128, date(2027, 3, 5), "Burn-in"],
    ],
    "AIs": [["#", "Action", "Owner", "Due"], [1, "Order spare fans", "board-lead", date(2027, 3, 19)]],
}


def saved(book):
    book.save(data := io.BytesIO())
    return data.getvalue()


def workbook(sheets, hidden=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
    return saved(book)


def edited(data, *cells):
    """Each cell is its sheet, the first cell of its row, its header and its new value."""
    book = openpyxl.load_workbook(io.BytesIO(data))
    for title, key, header, value in cells:
        headers, *rows = book[title].iter_rows()
        row = next(row for row in rows if row[0].value == key)
        row[[cell.value for cell in headers].index(header)].value = value
    return saved(book)
