"""The interface that CSV files and Excel sheets share."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

MAX_CELLS = 30_000_000

Cells = tuple[int, list[str]]
"""The line or worksheet row where a row begins, and its cells as text."""


class Merged(NamedTuple):
    """Cells that show as one. Only the first holds the text."""

    column: int
    first_line: int
    last_line: int


class Grid(Protocol):
    """One sheet of a workbook, or a text file split at one separator."""

    sheet: str
    separator: str
    indents: dict[tuple[int, int], int]
    """By line and column. Filled in as the rows are read."""
    merged: list[Merged]

    @property
    def hidden(self) -> bool: ...
    def top(self) -> Iterator[Cells]: ...
    def rows(self) -> Iterator[Cells]: ...


@dataclass
class ListedRows:
    """A grid that is held in memory."""

    listed: list[Cells]
    sheet: str = ""
    separator: str = ""
    indents: dict[tuple[int, int], int] = field(default_factory=dict)
    merged: list[Merged] = field(default_factory=list)
    hidden = False

    def rows(self) -> Iterator[Cells]:
        return iter(self.listed)

    top = rows
