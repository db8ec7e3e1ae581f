"""Tables of what changed between two times: the causes of a date's move, and state changes."""

from collections.abc import Sequence

from npi.dashboard.components.grids import node_url
from npi.dashboard.components.layout import chip, link, table, truncation_note
from npi.dashboard.context import PageContext
from npi.model.formatting import pluralize
from npi.readiness.diffs import Diff, DiffSide
from npi.readiness.slips.account import Account
from npi.reports.text.diffs import signed_days, state_changes, state_words
from npi.reports.text.goals import cause_words
from npi.reports.text.status import gate_look


def account_table(page: PageContext, moved: Account, limit: int) -> None:
    known = page.assessment.schedule.network.index
    rows: list[Sequence[object]] = [
        (
            link(share.task.title, node_url(page, share.task))
            if share.task.id in known
            else share.task.title,
            cause_words(share),
            share.task.owner,
            signed_days(share.days),
        )
        for share in moved.shares[:limit]
    ]
    if rest := moved.shares[limit:]:
        rows.append(
            (pluralize(len(rest), "other cause"), "", "", signed_days(sum(share.days for share in rest)))
        )
    table(("What", "Cause", "Owner", "Working days"), rows, "Nothing has moved it.")


def state_changes_table(page: PageContext, diff: Diff, limit: int, empty: str) -> None:
    changes, criteria = state_changes(diff), set(diff.criteria)
    rows = [
        (
            link(each.title, page.url("criteria", criterion=each.id))
            if each in criteria and each.after
            else each.title,
            _state(diff.before, each.phase, each.before),
            _state(diff.after, each.phase, each.after),
        )
        for each in changes[:limit]
    ]
    table(("What", "Was", "Is"), rows, empty)
    truncation_note(limit, len(changes), "A review pack's workbook lists them all.")


def _state(side: DiffSide, phase_id: str, state: str | None) -> str:
    if state is None:
        return state_words(state)
    return chip(gate_look(side.assessment, phase_id) if state == "ready" else state)
