"""A pack as an Excel workbook: its words on one sheet, then every list whole, to sort and filter."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from math import ceil
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from npi.formats.plan_export import storable
from npi.reports.pack.document import Block, Listing, Pack, Paragraph, Table

_MAX_TEXT_LENGTH = 32_767
_CUT = "… (cut: a cell holds no more)"
_MAX_WRAPPED_ROWS = 2_000  # styling each cell triples the time
_MAX_WIDTH, _FILTER_BUTTON = 70, 4  # in characters
_SUMMARY_WIDTHS = (34, 90, 70)
_LINE_POINTS, _MAX_LINES = 15, 27  # Excel's tallest row is 409 points
_READ_AS_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
_WRAPPED = {"alignment": Alignment(wrap_text=True, vertical="top")}
_DATE = {"alignment": Alignment(horizontal="left", vertical="top"), "number_format": "d mmm yyyy"}
_NUMBER = {"alignment": Alignment(horizontal="right", indent=2, vertical="top")}
_BOLD = _WRAPPED | {"font": Font(name="Calibri", size=11, bold=True)}
_HEADING = _BOLD | {"fill": PatternFill("solid", fgColor="E4E8EE")}
_NUMBERS_HEADING = _HEADING | _NUMBER


def render(pack: Pack) -> bytes:
    book = Workbook(write_only=True)
    book.properties.title, book.properties.creator = pack.title, "npi"
    sheet = _sheet(book, pack, "Summary", _SUMMARY_WIDTHS)
    _fit_rows(sheet, rows := list(_summary_rows(pack)), _SUMMARY_WIDTHS, first=1)
    for label, *values in rows:
        sheet.append([_cell(sheet, label, _BOLD), *(_cell(sheet, value, _WRAPPED) for value in values)])
    for listing in pack.listings:
        _add_listing(book, pack, listing)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def _summary_rows(pack: Pack) -> Iterator[Sequence[str]]:
    summary = pack.summary
    yield " · ".join(pack.marks) or "Frozen", pack.title, pack.subtitle
    yield "Verdict", summary.verdict, summary.reason
    yield from ((each.label, each.text) for each in summary.statements)
    yield from ((figure.label, figure.value, figure.note) for figure in summary.figures)
    rows = next((len(each.rows) for each in pack.listings if each.title == summary.blockers.title), 0)
    yield (
        summary.blockers.title,
        f'{rows:,}: see the sheet "{summary.blockers.title}".' if rows else summary.blockers.note,
    )
    yield from (("Note", caveat) for caveat in summary.caveats)
    yield from ((slide.topic, slide.finding, _words(slide.blocks)) for slide in pack.slides)
    yield from ((section.title, words) for section in pack.sections if (words := _words(section.blocks)))
    yield from ((f'Sheet "{listing.title}"', listing.note) for listing in pack.listings if listing.note)


def _words(blocks: Sequence[Block]) -> str:
    """What they say outside their lists."""
    said = (
        block.text if isinstance(block, Paragraph) else block.note
        for block in blocks
        if isinstance(block, Paragraph) or (isinstance(block, Table) and not block.rows)
    )
    return "\n".join(said)


def _add_listing(book: Workbook, pack: Pack, listing: Listing) -> None:
    sheet = _sheet(book, pack, listing.title, widths := list(_widths(listing)))
    sheet.freeze_panes, sheet.print_title_rows = "A2", "1:1"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(listing.columns))}{len(listing.rows) + 1}"
    sheet.append(
        [_cell(sheet, each.title, _NUMBERS_HEADING if each.numeric else _HEADING) for each in listing.columns]
    )
    style = _WRAPPED if len(listing.rows) <= _MAX_WRAPPED_ROWS else {}
    _fit_rows(sheet, listing.rows if style else (), widths, first=2)
    for row in listing.rows:
        values = (_dated(value) if n in listing.dates else value for n, value in enumerate(row))
        sheet.append([_cell(sheet, value, style) for value in values])


def _widths(listing: Listing) -> Iterator[int]:
    """Each column fits its text, and its title beside the filter's button."""
    for n, column in enumerate(listing.columns):
        longest = max((len(str(row[n] or "")) for row in listing.rows[:_MAX_WRAPPED_ROWS]), default=0)
        yield min(_MAX_WIDTH, max(len(column.title) + _FILTER_BUTTON, longest) + 3)


def _fit_rows(sheet: Any, rows: Iterable[Sequence[object]], widths: Sequence[int], first: int) -> None:
    """LibreOffice does not make a row taller for its wrapped text."""
    for number, row in enumerate(rows, start=first):
        lines = max(
            sum(ceil(len(line) / (0.9 * width)) or 1 for line in str(value).split("\n"))
            for value, width in zip(row, widths, strict=False)
        )
        if lines > 1:
            sheet.row_dimensions[number].height = _LINE_POINTS * min(lines, _MAX_LINES)


def _sheet(book: Workbook, pack: Pack, title: str, widths: Sequence[float]) -> Any:
    sheet = book.create_sheet(title)
    for number, width in enumerate(widths, start=1):
        sheet.column_dimensions[get_column_letter(number)].width = width
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.oddFooter.left.text = " · ".join((*pack.marks, pack.footer))
    return sheet


def _dated(value: str | float | None) -> str | float | date | None:
    """A column of dates may also say that there is none."""
    with suppress(ValueError):
        return date.fromisoformat(str(value))
    return value


def _cell(sheet: Any, value: str | float | date | None, style: dict[str, Any]) -> object:
    if value is None or value == "":
        return None
    cell = WriteOnlyCell(sheet, _literal(value) if isinstance(value, str) else value)  # type: ignore[arg-type]
    if isinstance(value, str):
        cell.data_type = "s"  # never a formula or an error
    elif isinstance(value, date):
        style = _DATE
    elif style:
        style = _NUMBER
    for name, setting in style.items():
        setattr(cell, name, setting)
    return cell


def _literal(text: str) -> str:
    """Excel would read `_x0041_` as "A"."""
    text = _READ_AS_ESCAPE.sub("_x005F_", storable(text))
    return text if len(text) <= _MAX_TEXT_LENGTH else text[: _MAX_TEXT_LENGTH - len(_CUT)] + _CUT
