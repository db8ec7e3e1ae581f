"""A team's list of actions from reviews, as a table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from npi.formats.input_file import InputFile
from npi.formats.plans.names import folded, label
from npi.formats.registers.rows import Headers, ListTable, Row, identifier
from npi.formats.tabular.table import Table
from npi.model.dates import DateOrder
from npi.model.diagnostics import raise_errors
from npi.model.registers.actions import MAX_ACTIONS, ActionRow, ActionTerms

HEADER = ("id", "action", "owner", "due", "review", "state")
OWN_ID = re.compile(r"action-(\d{1,9})")
"""The id that npi writes, which no team's sheet has by chance."""

_TEXT_HEADERS = (
    "action, action item, action items, actions, action text, action required, action description, text"
)
_HEADERS = Headers(
    id="id, action id, action no, action number, ai, no, number, ref",
    text=f"{_TEXT_HEADERS}, ar, what, to do, description, item, summary, title",
    owner="owner, action owner, dri, assignee, assigned to, responsible, who",
    due="due, due date, due by, date due, deadline, by when, when, target date, eta",
    review="review, raised at, raised in, from review, meeting, source",
    state="state, status, done, closed, complete, completed",
)
_STATES = {
    True: "open, new, to do, not started, in progress, ongoing, wip, pending, blocked, on hold, "
    "overdue, late, no, n, false, 0",
    False: "closed, done, complete, completed, resolved, finished, cancelled, canceled, dropped, "
    "yes, y, x, true, 1",
}
_IS_OPEN = {folded(word): is_open for is_open, words in _STATES.items() for word in words.split(",")}
_OF_OTHER_LISTS = {"probability", "likelihood", "severity", "duration", "estimate", "predecessors", "serial"}


def header_score(header: Sequence[str]) -> int:
    """0 unless it looks like a list of actions. A column of descriptions alone may be of anything."""
    columns, names = _HEADERS.columns(header), set(map(folded, header))
    if "text" not in columns or columns.keys().isdisjoint(("owner", "due")) or names & _OF_OTHER_LISTS:
        return 0
    return len(columns) + (not names.isdisjoint(map(folded, _TEXT_HEADERS.split(","))))


def read_actions(
    source: InputFile, table: Table, date_order: DateOrder | None = None
) -> tuple[dict[int, ActionRow], ListTable]:
    """By line. Any error refuses the whole table. The `ListTable` holds the warnings."""
    sheet = ListTable(source, table, _HEADERS.columns(table.header), MAX_ACTIONS, date_order)
    found = {row.line: read for row in sheet.rows if (read := _action(sheet, row))}
    raise_errors(sheet.diagnostics)
    return found, sheet


def action_rows(actions: Iterable[tuple[int, ActionTerms]]) -> Iterator[Sequence[str | date | None]]:
    """The header, and then a row for each number and its terms. `read_actions` reads them back."""
    yield HEADER
    for number, each in actions:
        yield (
            f"action-{number}",
            each.text,
            each.owner,
            each.due,
            each.review,
            "open" if each.open else "closed",
        )


def _action(sheet: ListTable, row: Row) -> ActionRow | None:
    cells, due = row.cells, None
    if not cells.get("text"):
        if cells.get("owner") or cells.get("due"):
            sheet.report(row.line, "The action has no text", "Say what is to be done.")
        elif text := next(filter(None, cells.values()), ""):
            sheet.report(
                row.line, f'This row is left out, as it holds only "{text[:80]}"', severity="warning"
            )
        return None
    try:
        due = sheet.day("due", cells["due"]) if cells.get("due") else None
    except ValueError as error:
        sheet.report_cell(row, "due", error)
    state = cells.get("state", "")
    if (
        is_open := False if state in ("✓", "✔") else _IS_OPEN.get(folded(state) if state else "open")
    ) is None:
        message = f'The state "{state[:80]}" is not known, so the action counts as open'
        sheet.report(row.line, message, "Use open or closed.", "warning")
    review = re.sub(r"(?i)^(?:review ?)?#?(\d+)$", r"Review \1", label(identifier(cells.get("review", ""))))
    owner = label(cells.get("owner", "")) or None
    terms = ActionTerms(text=cells["text"], owner=owner, due=due, review=review, open=is_open is not False)
    return ActionRow(id=label(identifier(cells.get("id", ""))), terms=terms)
