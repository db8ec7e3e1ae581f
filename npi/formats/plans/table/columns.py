"""Samples the cells of a column that no field reads yet, and takes it for one with a note."""

import re
from collections.abc import Callable
from itertools import islice

from npi.formats.plans.table import cells, fields
from npi.formats.plans.table.header_hints import OTHER_SENSES, hints
from npi.formats.plans.table.periods import ends_of, kind_of
from npi.formats.plans.table.sheet import Sheet

SAMPLE_ROWS = 200


def is_given(sheet: Sheet, field: str) -> bool:
    return field in map(fields.field_named, sheet.builder.options.columns)


def share_of(sheet: Sheet, place: int, fits: Callable[[str], object]) -> float:
    """Of the column's first cells, leaving out blanks and words such as "n/a"."""
    texts = (text for text in sheet.column(place, 5 * SAMPLE_ROWS) if text)
    sample = [text for text in islice(texts, SAMPLE_ROWS) if text.casefold() not in cells.PLACEHOLDERS]
    return sum(bool(fits(text)) for text in sample) / len(sample) if sample else 0


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[\d.,\s%+-]+", text))


def is_text(text: str) -> bool:
    return len(text) > 1 and not is_number(text) and not kind_of(text) and not ends_of(text)


def undecided(sheet: Sheet) -> list[int]:
    return [n for n in sheet.unread() if not OTHER_SENSES.search(fields.header_words(sheet.header[n]))]


def headed_as(sheet: Sheet, field: str) -> list[int]:
    return [n for n in sheet.unread() if hints(sheet.header[n], field)]


def take(sheet: Sheet, field: str, columns: list[int]) -> None:
    if not columns or is_given(sheet, field) or (field in sheet and any(sheet[field])):
        return
    if sheet.places.get("deadline") == columns[:1]:
        sheet.forget("deadline")
    sheet.assign(field, columns[:1])
    message = f'The column "{sheet.title(field)}" is read as the {field}'
    sheet.builder.note(sheet.table.header_line, "guessed-column", message, undoing(field))


def undoing(field: str) -> str:
    return f'If it is not: --column "{field}=".'


def has_timing(sheet: Sheet) -> bool:
    return any(any(sheet[field]) for field in ("duration", "start", "finish", "due") if field in sheet)
