"""Stops with one question where a typed table's rows do not fit the layout that was guessed for it."""

from npi.formats.plans.names import label
from npi.formats.plans.table.periods import kind_of
from npi.formats.plans.table.row_names import as_ranges
from npi.formats.plans.table.sheet import Sheet
from npi.model.formatting import truncated_list

_MIN_UNNAMED = 3
_FEW = 10


def ask_of_mixed_starts(sheet: Sheet) -> None:
    """A template that numbers its periods may have had dates typed over some of its rows."""
    kinds = {text: kind_of(text) for text in set(sheet["start"]) - {"0"}}
    usual = list(kinds.values())
    if not 0 < usual.count("date") < usual.count("number"):
        return
    lines = [
        line for line, text in zip(sheet.lines, sheet["start"], strict=True) if kinds.get(text) == "number"
    ]
    dated = [
        line for line, text in zip(sheet.lines, sheet["start"], strict=True) if kinds.get(text) == "date"
    ]
    if _FEW * len(dated) < len(lines):
        message = (
            f'Rows {",".join(as_ranges(dated))} have a date under "{sheet.title("start")}", and no period'
        )
        remedy = "Which periods are they? A spreadsheet may have taken 7/14 for a date."
        raise sheet.builder.refusal("mixed-starts", message, remedy, dated[0])
    rows = ",".join(as_ranges(lines))
    message = f'Rows {rows} have a period\'s number under "{sheet.title("start")}", where others have a date'
    remedy = f"Are they a template's? Then give --skip-rows {rows}. If not, write all starts in one way."
    raise sheet.builder.refusal("mixed-starts", message, remedy, lines[0])


def ask_of_layout(sheet: Sheet) -> None:
    """Unless the user has already said which column is which."""
    if sheet.mostly_dated and not sheet.builder.options.columns and not all(sheet.timed()):
        (_ask_of_words_in_bars if sheet.from_bars else _ask_of_unread_dates)(sheet)


def _ask_of_words_in_bars(sheet: Sheet) -> None:
    """If the names stand in the bars, the column beside them names only groups."""
    timeline, bars = sheet.timeline, [n for n, timed in enumerate(sheet.timed()) if timed]
    if not timeline or not bars or sheet.builder.options.skip_rows:
        return
    # A legend stands above or below the bars.
    among = range(bars[0], bars[-1] if len(bars) > 1 else len(sheet.lines))
    rows = ((sheet.lines[n], sheet.cells_of(n)) for n in among if not sheet.timed()[n])
    names = (each for each in sheet.table.grid.merged if each.column == sheet.name_place)
    named = {each.first_line + 1 for each in names if each.last_line == each.first_line + 1}
    unnamed = [
        line
        for line, cells in rows
        if line not in timeline.lines
        and line not in named
        and not any(cells[: timeline.columns.start])
        and any(len(cell) > 4 and not kind_of(cell) for cell in cells[timeline.columns.start :])
    ]
    if len(unnamed) >= max(_MIN_UNNAMED, len(bars) / 2):
        listed = ",".join(as_ranges(unnamed))
        message = f'Rows {listed} have words among the bars, but no name under "{sheet.title("name")}"'
        remedy = f"Do those words name the tasks? Then give --column name=. If not: --skip-rows {listed}."
        raise sheet.builder.refusal("missing-column", message, remedy, unnamed[0])


def _ask_of_unread_dates(sheet: Sheet) -> None:
    """If most rows have their dates elsewhere, as when two tables stand side by side."""
    untimed = [not timed and bool(name) for timed, name in zip(sheet.timed(), sheet["name"], strict=True)]
    if sum(untimed) <= (placed := sum(sheet.timed())):
        return
    dated = {
        place: {n for n, text in enumerate(sheet.column(place)) if untimed[n] and kind_of(text) == "date"}
        for place in sheet.unread()
    }
    if len(rows := set().union(*dated.values())) > placed:
        others = truncated_list([f'"{label(sheet.title_at(place))}"' for place in dated if dated[place]])
        own = label(sheet.title("start") or sheet.title("finish") or sheet.title("due"))
        message = f'{len(rows)} rows have no date under "{own}", but have one under {others}'
        remedy = (
            'Which columns hold the plan? Give --column "FIELD=HEADER" for start, and finish or duration.'
        )
        raise sheet.builder.refusal("missing-column", message, remedy, sheet.table.header_line)
