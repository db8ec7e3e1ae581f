"""Naming a row of a sheet: by its number, or by its text, which still finds it after rows are inserted."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from npi.formats.plans.table.periods import kind_of
from npi.model.formatting import truncated_list

_NUMBERS = re.compile(r"\s*(\d{1,9})(?:\s*-\s*(\d{1,9}))?\s*", re.ASCII)
_CELLS_IN_A_NAME = 4


def lines_named(name: str) -> list[range]:
    """Of `3,12-20`. None for a row's text."""
    parts = [_NUMBERS.fullmatch(part) for part in name.split(",")]
    found = [range(int(part[1]), int(part[2] or part[1]) + 1) for part in parts if part]
    return found if len(found) == len(parts) else []


def names_row(name: str, line: int, cells: Sequence[str]) -> bool:
    if ranges := lines_named(name):
        return any(line in each for each in ranges)
    return name in (short_name(cells), full_name(cells))


def short_name(cells: Sequence[str]) -> str:
    """Its first words, so that a new date in the row does not change it."""
    words = (cell for cell in cells if any(map(str.isalpha, cell)) and not kind_of(cell))
    return next(words, "")[:200]


def full_name(cells: Sequence[str]) -> str:
    return "".join(
        f"{cell[:200]} | " for cell in [cell for cell in cells if cell][:_CELLS_IN_A_NAME]
    ).rstrip()


def as_ranges(lines: Iterable[int]) -> list[str]:
    """3, 4, 5 and 9 are `3-5` and `9`."""
    runs = groupby(enumerate(sorted(set(lines))), lambda pair: pair[1] - pair[0])
    spans = ([line for _, line in run] for _, run in runs)
    return [f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans]


def listed_lines(lines: Iterable[int]) -> str:
    """For a message."""
    return truncated_list(as_ranges(lines), 10)
