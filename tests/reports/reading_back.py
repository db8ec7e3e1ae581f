"""The text of a pack's file, as another program reads it."""

import io
import shutil
import subprocess
from html.parser import HTMLParser

import pytest
from openpyxl import load_workbook
from pptx import Presentation
from pptx.enum.shapes import MSO_SHAPE_TYPE

ENDINGS = (".html", ".pdf", ".pptx", ".xlsx")


class _Page(HTMLParser):
    def __init__(self, data):
        super().__init__()
        self.texts, self.tags, self.attributes = [], set(), []
        self.feed(data.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.texts.append(data)


def parsed_html(data):
    return _Page(data)


def sheets(data):
    book = load_workbook(io.BytesIO(data))
    return {sheet.title: [[cell.value for cell in row] for row in sheet.iter_rows()] for sheet in book}


def _pdf_texts(data):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext (poppler) is not installed")
    read = subprocess.run(["pdftotext", "-raw", "-", "-"], input=data, capture_output=True, check=True)
    return [read.stdout.decode()]


def shape_texts(shapes):
    for shape in shapes:
        if shape.shape_type == MSO_SHAPE_TYPE.GROUP:
            yield from shape_texts(shape.shapes)
        elif shape.has_text_frame:
            yield shape.text_frame.text
        elif getattr(shape, "has_table", False):
            yield from (cell.text for cell in shape.table.iter_cells())


def _slide_texts(data):
    return [text for slide in Presentation(io.BytesIO(data)).slides for text in shape_texts(slide.shapes)]


def _sheet_texts(data):
    cells = (cell for rows in sheets(data).values() for row in rows for cell in row if cell is not None)
    return [f"{cell.day} {cell:%b %Y}" if hasattr(cell, "day") else str(cell) for cell in cells]


def text_of(ending, data):
    """On one line, with single spaces."""
    read = {
        ".html": lambda data: parsed_html(data).texts,
        ".pdf": _pdf_texts,
        ".pptx": _slide_texts,
        ".xlsx": _sheet_texts,
    }[ending]
    return " ".join(" ".join(read(data)).split())
