"""To npi and MS Project `2m` is two minutes. Someone who types a plan may mean two months."""

import re

from npi.formats.plans.draft import described
from npi.formats.plans.table.fields import is_translated
from npi.formats.plans.table.sheet import Sheet

_MOST_MONTHS = 24
# After a larger unit, as in `1h 30m`, it can only be minutes.
_LEADING_M = re.compile(r"[~+-]?\s*([0-9]+(?:[.,][0-9]+)?)\s*m(?![^\W\d])", re.IGNORECASE)


def could_be_months(text: str) -> bool:
    found = _LEADING_M.match(text)
    return found is not None and 0 < float(found[1].replace(",", ".")) <= _MOST_MONTHS


def report_doubt(sheet: Sheet, row: int, field: str, text: str) -> None:
    """In English `m` has its documented meaning, so there it is only a note."""
    draft, line = sheet.draft, sheet.lines[row]
    cell = f'{described(draft.rows[row])}, {sheet.title(field)}: the m in "{text[:80]}"'
    remedy = "Write min for minutes, or mo for months."
    if any(is_translated(sheet.title(each)) for each in ("name", "duration", "predecessors")):
        draft.error(line, "ambiguous-unit", f"{cell} could be minutes or months", remedy)
    elif all(found.code != "ambiguous-unit" for found in draft.diagnostics):
        draft.note(line, "ambiguous-unit", f"{cell} is read as minutes, here and in any other row", remedy)
