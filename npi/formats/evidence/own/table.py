"""The own format as CSV or an Excel workbook."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from npi.formats.evidence.feed import Feed, Format, Items
from npi.formats.evidence.own.cells import without_zone
from npi.formats.evidence.own.rows import Rows, fields_of, holds_results
from npi.formats.input_file import InputFile
from npi.formats.tabular.numbers import Numbers
from npi.formats.tabular.table import Table, find_table, is_workbook
from npi.model.dates import Dates
from npi.model.formatting import truncated_list

_SIGNATURE_WORDS = ("status", "result", "outcome", "value")
_SAMPLE_ROWS = 20_000
"""Those that settle the order of dates and the decimal mark."""


def _score(header: Sequence[str]) -> int:
    return sum(map(bool, fields_of(tuple(header)))) if holds_results(header) else 0


def _table(source: InputFile) -> Table | None:
    # Splitting a long log at every separator is slow, and a header names at least one of these.
    if not (is_workbook(source) or any(word in source.head.casefold() for word in _SIGNATURE_WORDS)):
        return None
    table = find_table(source, _score)
    return table if table and table.score else None


def _read(feed: Feed) -> Items:
    table = _table(feed.source)
    assert table is not None  # it was recognised
    names = _names(feed.source, table)
    sample = [row for _, row in islice(_rows(table, names), _SAMPLE_ROWS)]
    dates = Dates(without_zone(cell) for cell in _column(sample, "time"))
    rows = Rows(feed, dates, Numbers(_column(sample, "value"), table.grid.separator))
    for line, row in _rows(table, names):
        if "" in row:
            cause = (
                f'"{row[""]}" is beyond the last column. Put quotes around a cell that holds the separator.'
            )
            yield feed.rejected(line, ValueError(cause))
        else:
            yield from feed.attempt(line, rows.results, row, feed.origin(line))
    yield from rows.remarks()
    if table.other_sheets:
        message = f'Only the sheet "{table.grid.sheet}" is read, not {truncated_list(table.other_sheets)}'
        yield feed.remark(
            "warning", "other-sheets", message, "Save any other results as a file of their own."
        )


def _names(source: InputFile, table: Table) -> list[str]:
    known = fields_of(tuple(table.header))
    names = [known[at] or name or f"column {at + 1}" for at, name in enumerate(table.header)]
    if twice := [name for name, times in Counter(names).items() if times > 1]:
        raise source.error("bad-header", f'Two columns are "{twice[0]}"', "Rename one.", table.header_line)
    # A date column that is left beside the time column is joined to it in `_rows`.
    return ["date" if name.casefold() == "date" else name for name in names]


def _rows(table: Table, names: list[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """What lies beyond the last column comes under the empty name."""
    for line, written in table.rows():
        cells = [cell.strip() for cell in written]
        if not any(cells) or cells[: len(names)] == table.header:
            continue
        row = dict(zip(names, cells, strict=False))
        if "date" in row and len(row.get("time", "")) <= len("10:00:00.000 PM"):
            row["time"] = f"{row.pop('date')} {row.get('time', '')}".strip()
        surplus = next(filter(None, cells[len(names) :]), None)
        yield line, row | {"": surplus} if surplus else row


def _column(rows: list[dict[str, str]], name: str) -> list[str]:
    return [row[name] for row in rows if row.get(name)]


FORMAT = Format("npi table", lambda source: _table(source) is not None, _read)
