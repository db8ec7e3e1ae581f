"""Ways to write a small plan and read it back."""

import io
from dataclasses import replace
from datetime import date
from textwrap import dedent

import openpyxl
import pytest
from openpyxl.styles import Alignment

from npi.formats.input_file import InputFile
from npi.model.diagnostics import InputError
from npi.services.imports.files import options_for, read_file

MONDAY = date(2027, 3, 1)


def read(content, name="plan.csv", **options):
    data = content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode()
    return read_file(InputFile.of_bytes(name, data), replace(options_for(None), today=MONDAY, **options))


def tasks(content, **options):
    return {task.id: task for task in read(content, **options).program.tasks}


def links(reading):
    return {task.id: [str(link) for link in task.after] for task in reading.program.tasks if task.after}


def errors(content, **options):
    with pytest.raises(InputError) as raised:
        read(content, **options)
    return raised.value.diagnostics


def places(diagnostics):
    return [(found.line, found.code) for found in diagnostics if found.severity != "note"]


def workbook(rows, indents=None, formats=None, title="Plan", before=(), merged=()):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = title
    for row in rows:
        sheet.append(row)
    for cell, indent in (indents or {}).items():
        sheet[cell].alignment = Alignment(indent=indent)
    for cell, number_format in (formats or {}).items():
        sheet[cell].number_format = number_format
    for cells in merged:
        sheet.merge_cells(cells)
    for name in before:
        book.create_sheet(name, 0).append(["Read me first"])
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def xml(tag, *children, **values):
    inner = "".join(f"<{key}>{value}</{key}>" for key, value in values.items())
    return f"<{tag}>{inner}{''.join(children)}</{tag}>\n"


def xml_task(uid, *children, hours=8, **values):
    return xml("Task", *children, **{"UID": uid, "Name": f"T{uid}", "Duration": f"PT{hours}H0M0S"} | values)


def xml_link(uid, **values):
    return xml("PredecessorLink", PredecessorUID=uid, **values)


def project(*task_elements, parts=(), **values):
    root = xml(
        "Project", "\n", xml("Tasks", *task_elements), *parts, **{"StartDate": "2027-03-01T08:00:00"} | values
    )
    return root.replace("<Project>", '<Project xmlns="http://schemas.microsoft.com/project">')
