"""To npi and MS Project `2m` is two minutes. Someone who types a plan may mean two months."""

import re

from npi.formats.plans.builder import described
from npi.formats.plans.table.sheet import Sheet

_MAX_MONTHS = 24
# After a larger unit, as in `1h 30m`, it can only be minutes.
_LEADING_M = re.compile(r"[~+-]?\s*([0-9]+(?:[.,][0-9]+)?)\s*m(?![^\W\d])", re.IGNORECASE)


def could_be_months(text: str) -> bool:
    found = _LEADING_M.match(text)
    return found is not None and 0 < float(found[1].replace(",", ".")) <= _MAX_MONTHS


def note_ambiguous_unit(sheet: Sheet, row: int, field: str, text: str) -> None:
    """Once, and only as a note: `m` has a documented meaning, which `--strict` accepts."""
    builder, code = sheet.builder, "ambiguous-unit"
    if all(found.code != code for found in builder.diagnostics):
        cell = f'{described(builder.rows[row])}, {sheet.title(field)}: the m in "{text[:80]}"'
        message = f"{cell} is read as minutes, here and in any other row"
        builder.note(sheet.lines[row], code, message, "Write min for minutes, or mo for months.")
