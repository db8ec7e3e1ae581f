"""Finds the row that a cell names: by its id, by that id as a spreadsheet respells it, or by its name."""

import re
from collections import defaultdict
from collections.abc import Callable

from propcache.api import cached_property

from npi.formats.plans.builder import PlanBuilder
from npi.formats.plans.table.sheet import Sheet


class Lookup:
    def __init__(self, builder: PlanBuilder, sheet: Sheet, by_row_number: bool) -> None:
        self._builder, self._sheet, self._by_row_number = builder, sheet, by_row_number
        self.ids: list[str] = [row["id"] for row in builder.rows]
        self.row_of = dict(zip(self.ids, range(len(self.ids)), strict=True))
        self.numbered: dict[str, int] = {}

    def go_by_row_numbers(self) -> None:
        """Even where a number is also an id."""
        self.numbered = dict(zip(map(str, self._sheet.numbers), range(len(self.ids)), strict=True))

    def candidates(self, text: str) -> list[int]:
        if text in self.numbered:
            return [self.numbered[text]]
        if text in self.row_of:
            return [self.row_of[text]]
        return self._by_other_id.get(_loosely(text)) or self._by_name.get(text.casefold(), [])

    def nearest(self, text: str, row: int, preferred: Callable[[int], bool] | None = None) -> str | None:
        """Where several rows go by that name, the one above and nearest is taken, and reported."""
        found = self.candidates(text)
        if len(found) > 1:
            found = [n for n in found if n != row]
            found = list(filter(preferred, found) if preferred and len(found) < 100 else ()) or found
        if len(found) < 2:
            return self.ids[found[0]] if found else None
        chosen, lines = min(found, key=lambda n: (n > row, abs(n - row))), self._sheet.lines
        message = f'"{text}" names {len(found)} rows; the nearest is at line {lines[chosen]}'
        if self._sheet.mostly_dated and self._sheet["start"][row] and chosen < row:  # its own date places it
            self._builder.warn(lines[row], "ambiguous-name", message, "That one is taken.")
        else:
            remedy = "That one is taken." if self._builder.exported else "Name the row by its id."
            self._builder.fault_once(lines[row], "ambiguous-name", message, remedy)
        return self.ids[chosen]

    @cached_property
    def has_dotted_ids(self) -> bool:
        return "." in "".join(self.ids)

    @cached_property
    def _by_other_id(self) -> dict[str, list[int]]:
        found = _grouped(list(map(_loosely, self.ids)))
        others = list(map(str, self._sheet.numbers)) if self._by_row_number else self._sheet["issue_id"]
        return _grouped(others) | found

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        return _grouped([name.casefold() for name in self._sheet["name"]])


def _grouped(keys: list[str]) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, key in enumerate(keys):
        rows[key].append(row)
    return {key: found for key, found in rows.items() if key}


def _loosely(text: str) -> str:
    """A spreadsheet turns 0402 into 402, and 12 into 12.0. But 1.1 is another id than 1.10."""
    whole = re.fullmatch(r"#? ?0*(\d+)(?:\.0+)?", text[:40])
    return whole[1] if whole else text.casefold()
