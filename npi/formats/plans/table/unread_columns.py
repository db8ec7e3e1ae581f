"""Reports what a table holds that is not read, or is read on an assumption."""

import re

from npi.formats.plans.table.dialects import JIRA, OWN, Dialect
from npi.formats.plans.table.fields import header_words
from npi.formats.plans.table.sheet import Sheet
from npi.model.formatting import truncated_list

_JIRA_ORDER = re.compile(r"(?i)\(.{0,40}(block|depend|gantt|finish.start|preced|sequence)")
"""A kind of link that probably orders the work, as in "Outward issue link (Gantt End to Start)"."""
_PARTS_OF_A_CELL = {
    r"((link|dependency|predecessor|relation|relationship) type|(lead )?lag)\b.*": "link like 3 SS+2d",
    r"unit|(duration|time) units?": "duration like 2w",
}


def note_what_is_left(sheet: Sheet, dialect: Dialect, unused: tuple[str, ...]) -> None:
    builder, table = sheet.builder, sheet.table
    if unused:
        remedy = 'To read one, name its field: --column "FIELD=HEADER".'
        text = f"These columns are not read: {truncated_list(unused, 12)}"
        builder.note(table.header_line, "unused-columns", text, remedy)
    _note_what_would_move_dates(sheet, dialect, unused)
    if dialect is OWN and builder.options.joins:
        message = "Its forecast dates are results, so a change to one is not read"
        builder.note(None, "forecast-columns", message, "To hold a task back, add a column called Start.")
    if table.other_sheets:
        message = f'The sheet "{table.grid.sheet}" is read, and not {truncated_list(table.other_sheets)}'
        builder.note(None, "other-sheets", message)
    if dialect is JIRA and any("estimate" in row for row in builder.rows):
        builder.note(None, "effort", "Jira's estimates are effort; each is read as one person's working time")


def _note_what_would_move_dates(sheet: Sheet, dialect: Dialect, unused: tuple[str, ...]) -> None:
    """In a long list of unread columns, these would be missed."""
    builder, table = sheet.builder, sheet.table
    for header in unused:
        for pattern, example in _PARTS_OF_A_CELL.items():
            if not dialect.exported and re.fullmatch(pattern, header_words(header)):
                message = f'The column "{header}" is not read, so it moves no date'
                builder.warn(table.header_line, "split-column", message, f"Write each {example}.")
    if dialect is JIRA and (kinds := [name for name in unused if _JIRA_ORDER.search(name)]):
        message = f"Only Blocks links order the work, and not those under {truncated_list(kinds)}"
        remedy = 'To go by one: --column "predecessors=HEADER" or --column "successors=HEADER".'
        builder.note(table.header_line, "other-links", message, remedy)
