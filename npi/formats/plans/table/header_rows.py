"""A typed table's header among its rows: its second row, its repeats, and the headings that share them."""

import re
from collections.abc import Iterable
from itertools import compress
from operator import not_

from npi.formats.plans.table.cells import unit_in
from npi.formats.plans.table.fields import header_words, usual_field
from npi.formats.plans.table.header_hints import hints, loose_fields
from npi.formats.plans.table.sheet import TIMING, Sheet
from npi.formats.plans.table.stray_rows import leave_out
from npi.formats.plans.table.timeline import is_band

_FIRST = re.compile(r"([^\W\d]+ )1\b")
_TITLE = re.compile(r"(?i)tasks|activities|(task|activity) names?")


def leave_out_headers(sheet: Sheet) -> None:
    """A header's second row, and its repeats."""
    _take_in_first_heading(sheet)
    _clear_headers_beside_headings(sheet)
    band = sheet.timeline.lines if sheet.timeline else frozenset()
    rows = set(_repeated_headers(sheet))
    copies = _copies(sheet, min(rows)) if rows else set()
    rows |= _rest_of_header(sheet)
    if sheet.timeline:
        timed, first = sheet.timed(), sheet.timeline.columns.start
        untimed = (n for n in range(len(sheet.lines)) if not timed[n])
        rows |= {
            n
            for n in untimed
            if (sheet.lines[n] in band and len(header_words(sheet["name"][n]).split()) < 3)
            or (not _has_a_heading(sheet, n) and is_band(["", *sheet.cells_of(n)[first:]]))
        }
        # "Weeks" or "Hours" is the title of one more row of the band.
        rows |= {
            n
            for n, name in enumerate(sheet["name"][:3])
            if sheet.lines[n] - 1 in band
            and len(name) > 3
            and name.isalpha()
            and unit_in(name) in ("h", "d", "w", "mo")
        }
    copied = {sheet.lines[n] for n in copies - rows}
    if rows:
        sheet.leave_out(rows)
    leave_out(sheet, (n for n, line in enumerate(sheet.lines) if line in copied), "as copies of rows above")
    if "name" not in loose_fields([sheet.title("name")]):  # the names' own header may stand a little lower
        titles = (n for n in range(min(2, len(sheet.lines))) if _is_header_of_names(sheet, n))
        leave_out(sheet, titles, "as a header")


def _is_header_of_names(sheet: Sheet, row: int) -> bool:
    """A heading such as "Milestones" is plural, or has no word beside it."""
    name = sheet["name"][row]
    is_word = name.isalpha() and hints(name, "name") and name[-1] not in "sS" and not sheet.timed()[row]
    is_word = is_word and not sheet.header[sheet.name_place]
    return bool(_TITLE.fullmatch(name) or (is_word and not row and sum(map(bool, sheet.cells_of(row))) > 1))


def _rest_of_header(sheet: Sheet) -> set[int]:
    """The rows over which the header of the names is merged down."""
    own = (sheet.name_place, sheet.table.header_line)
    last = max((each.last_line for each in sheet.table.grid.merged if each[:2] == own), default=0)
    return {n for n, line in enumerate(sheet.lines[:3]) if line <= last and not sheet.timed()[n]}


def _has_a_heading(sheet: Sheet, row: int) -> bool:
    return bool(sheet["name"][row]) or any(map(str.isalpha, sheet["id"][row]))


def _copies(sheet: Sheet, header: int) -> set[int]:
    """A table may stand a second time, for a second chart."""
    rows = list(zip(sheet["name"], *(sheet[field] for field in TIMING), strict=True))
    above = {row for row in rows[:header] if row[1]}
    return {n for n in range(header, len(rows)) if rows[n] in above}


def _repeated_headers(sheet: Sheet) -> Iterable[int]:
    """A header's words, such as "Start" or "Date", stand where a row's first date or length would."""
    field = next((field for field in TIMING if field in sheet), None)
    if field is None or "name" not in sheet:
        return
    column, title = sheet.column(sheet.places[field][0]), header_words(sheet.title(field))
    own = {*title.split(), title, "date"}
    like_it = {text for text in set(column) if text[:1].isalpha() and header_words(text) in own}
    for n, name in enumerate(sheet["name"] if like_it else ()):
        if column[n] in like_it and (name in ("", sheet.title("name")) or _heads_names(name)):
            yield n


def _take_in_first_heading(sheet: Sheet) -> None:
    """A heading may stand above the header, if "Phase 2" is among the rows or each has its own header."""
    line = sheet.table.header_line - 1
    above = sheet.top_row(line)
    filled = [n for n, cell in enumerate(above[: sheet.name_place + 1]) if cell]
    if not len(filled) == 1 == sum(map(bool, above)):
        return
    column, timed, first = sheet.column(filled[0]), sheet.timed(), _FIRST.match(above[filled[0]])
    counts_on = first and any(text.startswith(f"{first[1]}2") for text in compress(column, map(not_, timed)))
    repeats = [n for n in _repeated_headers(sheet) if n]
    if counts_on or (repeats and all(column[n - 1] and not timed[n - 1] for n in repeats)):
        sheet.put_first(line, above)


def _clear_headers_beside_headings(sheet: Sheet) -> None:
    """Each section may repeat the header, with its own name in place of "Task". So does the first."""
    timing = [field for field in TIMING if field in sheet and sheet.places[field][0] < sheet.width]
    first, titles = sheet.title("name"), [sheet.title(field).casefold() for field in timing]
    if len(timing) < 2 or titles[0] not in map(str.casefold, set(sheet[timing[0]])):
        return
    rows = enumerate(zip(sheet["name"], *(sheet[field] for field in timing), strict=True))
    headings = {
        n
        for n, (name, *cells) in rows
        if list(map(str.casefold, cells)) == titles and name not in ("", first) and not _heads_names(name)
    }
    if not headings:
        return
    for field in sheet.places.keys() - {"name"}:
        title = sheet.title(field).casefold()
        sheet.rewrite(
            field,
            [
                "" if n in headings and text.casefold() == title else text
                for n, text in enumerate(sheet[field])
            ],
        )
    if sheet.header[sheet.name_place] and not _heads_names(first):
        sheet.put_first(sheet.table.header_line, [""] * sheet.name_place + [first])


def _heads_names(text: str) -> bool:
    return bool(usual_field(text) or (text.replace(" ", "").isalpha() and hints(text, "name")))
