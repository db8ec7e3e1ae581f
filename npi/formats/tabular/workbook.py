"""Excel workbooks. Each cell is converted to text."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils import column_index_from_string
from propcache.api import cached_property

from npi.formats.input_file import InputFile
from npi.formats.tabular.grid import MAX_CELLS, Cells, Merged
from npi.formats.tabular.shapes import shape_columns
from npi.formats.tabular.styles import MAX_STYLED_COLUMNS, MAX_STYLED_ROWS, UNSTYLED, Style, Styles
from npi.model.diagnostics import InputError

MAX_UNPACKED_BYTES = 256 * 2**20
MAX_ROWS = 1_048_576
MAX_SHEETS = 200
UNCALCULATED = "#NOT CALCULATED"
"""Stands for a formula that was saved without its value."""

_VALUELESS_FORMULA = re.compile(
    rb'<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]{1,3})(\d{1,7}):([A-Z]{1,3})(\d{1,7})"')
_GROUPED_ROW = re.compile(rb'<(?:\w+:)?row r="(\d{1,7})"[^>]{0,400}? outlineLevel="([1-9])"')
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row r="(\d{1,7})"[^>]{0,400}? hidden="(?:1|true)"')
_ACCENT = re.compile(rb'<a:accent\d>\s*<a:srgbClr val="(\w{6})"')
_CONTROL = re.compile(r"_x00[01][0-8B-F]_")
"""How Excel spells a carriage return or another control character."""
_STRICT = re.compile(rb"purl\.oclc\.org/ooxml/(\w+)/")
_WHITE = (
    ("rgb", "FFFFFFFF"),
    ("rgb", "00FFFFFF"),
    ("theme", 0),
    ("indexed", 1),
    ("indexed", 9),
    ("indexed", 65),
)


@dataclass
class Sheet:
    source: InputFile
    worksheet: Any
    sheet: str
    separator: str = ""
    indents: dict[tuple[int, int], int] = field(default_factory=dict)
    merged: list[Merged] = field(default_factory=list)

    @property
    def hidden(self) -> bool:
        return bool(self.worksheet.sheet_state != "visible")

    def top(self) -> Iterator[Cells]:
        return self._rows(uncalculated=set())

    def rows(self) -> Iterator[Cells]:
        with _as_input_error(self.source), self.worksheet._get_source() as part:
            xml = part.read()
            # While it streams, openpyxl does not report merged cells.
            self.merged = [
                Merged(_place(column), int(first), int(last))
                for column, first, _, last in _MERGED.findall(xml)
            ]
        return self._rows({name.decode() for name in _VALUELESS_FORMULA.findall(xml)})

    def styles(self) -> Styles:
        return self._styles

    @cached_property
    def _styles(self) -> Styles:
        found, known = Styles(), {None: UNSTYLED}
        theme = _ACCENT.findall(self.worksheet.parent.loaded_theme or b"")
        with _as_input_error(self.source), self.worksheet._get_source() as part:
            xml = part.read()
            found.levels = {int(line): int(level) for line, level in _GROUPED_ROW.findall(xml)}
            found.hidden = set(map(int, _HIDDEN_ROW.findall(xml)))
            for left, line, right, _ in _MERGED.findall(xml):
                found.widths[int(line), _place(left)] = _place(right) - _place(left) + 1
            archive = self.worksheet.parent._archive
            found.shapes = shape_columns(archive, self.worksheet._worksheet_path, xml)
            charts = (name for name in archive.namelist() if name.startswith("xl/charts/chart"))
            found.has_bar_chart = any(b'barDir val="bar"' in archive.read(name) for name in charts)
            self.worksheet.reset_dimensions()
            for line, row in enumerate(islice(self.worksheet.iter_rows(), MAX_STYLED_ROWS), start=1):
                found.cells[line] = styles = []
                for cell in row[:MAX_STYLED_COLUMNS]:
                    if (number := getattr(cell, "_style_id", None)) not in known:
                        font, fill = cell.font, cell.fill
                        known[number] = Style(
                            bool(font.b), _colour(fill), _is_grey(fill, theme), bool(font.strike)
                        )
                    styles.append(known[number])
        return found

    def _rows(self, uncalculated: set[str]) -> Iterator[Cells]:
        self.worksheet.reset_dimensions()  # some writers state them wrongly
        rows, cells = iter(self.worksheet.iter_rows()), 0
        for line in range(1, MAX_ROWS + 2):
            with _as_input_error(self.source):
                if (row := next(rows, None)) is None:
                    return
                texts = [self._text(cell, uncalculated) for cell in row]
            if (cells := cells + len(row)) > MAX_CELLS:
                break
            while texts and not texts[-1]:
                texts.pop()
            yield line, texts
        message = f'The sheet "{self.sheet}" is over {MAX_ROWS:,} rows or {MAX_CELLS:,} cells'
        raise self.source.error("too-large", message, "Delete its empty rows and columns, or split it.")

    def _text(self, cell: Any, uncalculated: set[str]) -> str:
        if (value := cell.value) is None:
            return UNCALCULATED if uncalculated and getattr(cell, "coordinate", "") in uncalculated else ""
        if isinstance(value, str):
            if cell.has_style and (indent := cell.alignment.indent):
                self.indents[cell.row, cell.column - 1] = int(indent)
            return _CONTROL.sub("", value) if "_x00" in value else value
        return cell_text(value, cell.number_format or "")


def _place(letters: bytes) -> int:
    return int(column_index_from_string(letters.decode())) - 1


def _colour(fill: Any) -> str:
    if not fill.fill_type:
        return ""
    if fill.fill_type != "solid":  # a pattern or a gradient
        return str(fill.fill_type)
    colour = fill.fgColor
    is_white = (colour.type, colour.value) in _WHITE and colour.tint >= 0
    return "" if is_white else f"{colour.type} {colour.value} {colour.tint:.2f}"


def _is_grey(fill: Any, accents: list[bytes]) -> bool:
    """A theme's colours are white, black, two more for text, and then its accents."""
    if fill.fill_type != "solid":
        return False
    palette = ["FFFFFF", "000000", "", "", *map(bytes.decode, accents)]
    colour = fill.fgColor
    rgb = dict(enumerate(palette)).get(colour.value, "") if colour.type == "theme" else str(colour.value)[-6:]
    return len(rgb) == 6 and rgb[:2] == rgb[2:4] == rgb[4:]


def cell_text(value: object, number_format: str) -> str:
    """Dates become ISO. A number keeps the zeros that its format shows, as in 0402 and 1.10."""
    if isinstance(value, datetime):
        value = (value + timedelta(milliseconds=500)).replace(microsecond=0)
        return value.date().isoformat() if value.time() == time() else value.isoformat()
    if isinstance(value, timedelta):
        return f"{value.total_seconds() / 3600:.15g}h"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if "%" in number_format:
        return f"{value * 100:.12g}%"
    if zeros := re.fullmatch(r"(0{1,30})(?:\.(0{1,30}))?", number_format):
        shown = f"{value:0{len(number_format)}.{len(zeros[2] or '')}f}"
        if float(shown) == value:
            return shown
    return str(int(value)) if value % 1 == 0 and abs(value) < 1e18 else f"{value:.15g}"


def sheets(source: InputFile) -> list[Sheet]:
    """Those that are shown come first, and the one that was open when it was saved before them."""
    data = io.BytesIO(source.bytes())
    with _as_input_error(source):
        if sum(part.file_size for part in zipfile.ZipFile(data).infolist()) > MAX_UNPACKED_BYTES:
            message = f"It unpacks to over {MAX_UNPACKED_BYTES >> 20} MB"
            raise source.error("too-large", message, "Save the table's sheet on its own, or as CSV.")
        book = openpyxl.load_workbook(_in_usual_form(data), read_only=True, data_only=True, keep_links=False)
        ordered = sorted(
            book.worksheets, key=lambda each: (each.sheet_state != "visible", each != book.active)
        )
    wanted = (each for each in ordered[:MAX_SHEETS] if not source.sheets or each.title in source.sheets)
    return [Sheet(source, worksheet, worksheet.title) for worksheet in wanted]


def _in_usual_form(data: io.BytesIO) -> io.BytesIO:
    """A "Strict Open XML" workbook has other namespaces, in which openpyxl finds no sheets."""
    archive = zipfile.ZipFile(data)
    if "_rels/.rels" not in archive.namelist() or not _STRICT.search(archive.read("_rels/.rels")):
        return data
    usual = io.BytesIO()
    with zipfile.ZipFile(usual, "w") as copy:
        for name in set(archive.namelist()):
            copy.writestr(name, _STRICT.sub(rb"schemas.openxmlformats.org/\1/2006/", archive.read(name)))
    return usual


@contextmanager
def _as_input_error(source: InputFile) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        message = (
            f"It is not an Excel workbook, or it is damaged ({str(error)[:100] or type(error).__name__})"
        )
        raise source.error("bad-workbook", message, "Save it again as .xlsx or CSV.") from None


# It warns of each style or extension that it would not keep on saving, and nothing is saved here.
warnings.filterwarnings("ignore", category=UserWarning, module=r"openpyxl\.")
