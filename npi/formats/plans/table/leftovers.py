"""Tells what a table holds that is not read, or is read on an assumption."""

import re

from npi.formats.plans.table.dialects import JIRA, OWN, Dialect
from npi.formats.plans.table.guesses import is_part_of_a_link
from npi.formats.plans.table.sheet import Sheet
from npi.model.wording import some

_JIRA_ORDER = re.compile(r"(?i)\(.{0,40}(block|depend|gantt|finish.start|preced|sequence)")
"""A kind of link that probably orders the work, as in "Outward issue link (Gantt End to Start)"."""


def note_what_is_left(sheet: Sheet, dialect: Dialect, unused: tuple[str, ...]) -> None:
    draft, table = sheet.draft, sheet.table
    if unused:
        remedy = 'To read one, name its field: --column "FIELD=HEADER".'
        draft.note(
            table.header_line, "unused-columns", f"These columns are not read: {some(unused, 12)}", remedy
        )
    _note_unread_links(sheet, dialect, unused)
    if dialect is OWN and draft.options.joins:
        message = "Its forecast dates are results, so a change to one is not read"
        draft.note(None, "forecast-columns", message, "To hold a task back, add a column called Start.")
    if table.other_sheets:
        message = f'The sheet "{table.grid.sheet}" is read, and not {some(table.other_sheets)}'
        draft.note(None, "other-sheets", message)
    if not table.grid.sheet and not draft.source.encoding.startswith("utf"):
        message = f"It is not in Unicode, and is read as {draft.source.encoding}"
        draft.note(None, "code-page", message, "If names look wrong, save it as UTF-8.")
    if dialect is JIRA and any("estimate" in row for row in draft.rows):
        draft.note(None, "effort", "Jira's estimates are effort; each is read as one person's working time")


def _note_unread_links(sheet: Sheet, dialect: Dialect, unused: tuple[str, ...]) -> None:
    """They would move dates, so they are not left in a long list of columns."""
    draft, table = sheet.draft, sheet.table
    for header in unused if "predecessors" in sheet and not dialect.exported else ():
        if is_part_of_a_link(header):
            message = f'The column "{header}" is not read, so it moves no date'
            draft.warn(table.header_line, "unused-link-column", message, "Write each link like 3 SS+2d.")
    if dialect is JIRA and (kinds := [name for name in unused if _JIRA_ORDER.search(name)]):
        message = f"Only Blocks links order the work, and not those under {some(kinds)}"
        remedy = 'To go by one: --column "predecessors=HEADER" or --column "successors=HEADER".'
        draft.note(table.header_line, "other-links", message, remedy)
