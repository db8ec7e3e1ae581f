"""A program's bugs, and the table of them that several pages show."""

from collections.abc import Sequence

from markupsafe import Markup

from npi.dashboard.components.layout import chip, link, noted, table, truncation_note
from npi.dashboard.context import PageContext
from npi.gating.bugs.register import BugRegister, ListedBug
from npi.reports.text.bugs import state_words
from npi.services.bugs.views import list_bugs

MAX_ROWS = 50
_LOOKS = {"blocking": "failed", "waived": "waived", "open": "pending", "closed": "exited"}


def register_of(page: PageContext) -> BugRegister:
    return page.cached(
        "bugs", lambda: list_bugs(page.context, page.program_id), depends_on=("evidence", "schedule")
    )


def state_chip(page: PageContext, row: ListedBug) -> Markup:
    return chip(_LOOKS[row.state], state_words(page.program, row))


def bugs_table(page: PageContext, rows: Sequence[ListedBug], empty: str = "") -> None:
    cells = (
        (
            state_chip(page, row),
            noted(
                link(f"{row.bug.id} {row.bug.title}", page.url("bugs-and-risks", bug=row.bug.id)), row.remarks
            ),
            row.severity,
            row.bug.owner,
            row.bug.fix_by,
        )
        for row in rows[:MAX_ROWS]
    )
    table(("State", "Bug", "Severity", "Owner", "Fix by"), cells, empty)
    truncation_note(MAX_ROWS, len(rows), "The page Bugs and risks has all.")
