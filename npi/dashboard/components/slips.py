"""Tables of what changed between two times: the causes of a date's move, and state changes."""

from collections.abc import Sequence

from npi.dashboard.components.grids import node_url
from npi.dashboard.components.layout import chip, link, table, truncation_note
from npi.dashboard.context import PageContext
from npi.model.formatting import pluralize
from npi.readiness.diffs import States, changed_states
from npi.reports.text.diffs import signed_days, state_words
from npi.services.figures.catalog import MoveFigure, Work


def work_link(page: PageContext, work: Work) -> str:
    """Plain text if it has left the plan."""
    schedule = page.assessment.schedule
    known = work.id in schedule.network.index
    return link(work.title, node_url(page, schedule.task(work.id))) if known else work.title


def account_table(page: PageContext, moved: MoveFigure, limit: int) -> None:
    rows: list[Sequence[object]] = [
        (work_link(page, slip), slip.cause, slip.owner, signed_days(slip.days), slip.reason)
        for slip in moved.slips[:limit]
    ]
    if rest := moved.slips[limit:]:
        days = signed_days(sum(slip.days for slip in rest))
        rows.append((pluralize(len(rest), "other cause"), "", "", days, ""))
    table(("What", "Cause", "Owner", "Working days", "Reason"), rows, "Nothing has moved it.")


def state_changes_table(page: PageContext, before: States, after: States, phase_id: str, limit: int) -> None:
    """That gate's changes come first."""
    gates, signoffs, criteria = map(changed_states, before, after)
    changes = sorted([*gates, *signoffs, *criteria], key=lambda change: change.phase != phase_id)
    rows = [
        (
            link(each.title, page.url("criteria", criterion=each.id))
            if each in criteria and each.after
            else each.title,
            _state(before, each.phase, each.before),
            _state(after, each.phase, each.after),
        )
        for each in changes[:limit]
    ]
    table(("What", "Was", "Is"), rows, "No gate, sign-off or criterion changed its state.")
    truncation_note(limit, len(changes), "A review pack's workbook lists them all.")


def _state(side: States, phase_id: str, state: str | None) -> str:
    if state is None:
        return state_words(state)
    judged = any(criterion.phase == phase_id for criterion in side.criteria.values())
    return chip("unjudged" if state == "ready" and not judged else state)
