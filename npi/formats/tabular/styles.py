"""How a sheet looks: bold text, painted cells, shapes and grouped rows. A CSV file has none of these."""

from dataclasses import dataclass, field
from typing import NamedTuple

from npi.formats.tabular.grid import Grid

MAX_STYLED_ROWS = 5000
MAX_STYLED_COLUMNS = 1000


class Style(NamedTuple):
    bold: bool = False
    fill: str = ""
    """Equal for cells of one colour. Empty for a white one."""
    grey: bool = False
    struck: bool = False


UNSTYLED = Style()


@dataclass
class Styles:
    cells: dict[int, list[Style]] = field(default_factory=dict)
    """By line."""
    levels: dict[int, int] = field(default_factory=dict)
    """How deep each line is in Excel's groups of rows."""
    hidden: set[int] = field(default_factory=set)
    """Lines."""
    widths: dict[tuple[int, int], int] = field(default_factory=dict)
    """By line and column: how many columns a merged cell covers."""
    shapes: dict[int, set[int]] = field(default_factory=dict)
    """By line: the columns under a drawn shape."""
    has_bar_chart: bool = False
    """Anywhere in its workbook."""

    def at(self, line: int, column: int) -> Style:
        row = self.cells.get(line, ())
        return row[column] if column < len(row) else UNSTYLED


def styles_of(grid: Grid) -> Styles:
    """It reads the sheet again, as far as `MAX_STYLED_ROWS`."""
    return read() if (read := getattr(grid, "styles", None)) else Styles()
