"""Tables of what changed between two times: the causes of a date's move, and state changes."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import streamlit as st
from markupsafe import Markup

from npi.dashboard.components.grids import node_url
from npi.dashboard.components.headline import baseline_of, figure_for
from npi.dashboard.components.layout import (
    chip,
    link,
    meter,
    noted,
    owners,
    table,
    truncation_note,
    updating_note,
)
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.dashboard.theme import BAD, GOOD
from npi.model.formatting import format_date, pluralize
from npi.readiness.diffs import States, changed_states
from npi.readiness.journal.moves import subject_of
from npi.reports.text.diffs import signed_days, state_words
from npi.services.figures.catalog import MOVE, MoveFigure, Work, move_figure

_MAX_CAUSES = 15


def work_link(page: PageContext, work: Work) -> str:
    """Plain text if it has left the plan."""
    schedule = page.assessment.schedule
    known = work.id in schedule.network.index
    return link(work.title, node_url(page, schedule.task(work.id))) if known else work.title


def owners_of(page: PageContext, node: str) -> Markup | str:
    """Its own owner, or else its axis's. Empty if it has left the plan."""
    schedule = page.assessment.schedule
    known = node in schedule.network.index
    return owners(subject_of(page.assessment, schedule.task(node), "").owner) if known else ""


def account_table(page: PageContext, moved: MoveFigure, limit: int) -> None:
    most = max((abs(slip.days) for slip in moved.slips), default=1)

    def days(moved_by: float) -> Markup:
        return meter(abs(moved_by) / most, BAD if moved_by > 0 else GOOD, signed_days(moved_by))

    rows: list[Sequence[object]] = [
        (days(slip.days), noted(work_link(page, slip), slip.reason), slip.cause, owners(slip.owner))
        for slip in moved.slips[:limit]
    ]
    if rest := moved.slips[limit:]:
        rows.append((days(sum(slip.days for slip in rest)), pluralize(len(rest), "other cause"), "", ""))
        by_cause = Counter[str]()
        for slip in moved.slips:
            by_cause[slip.cause] += round(2 * slip.days)
        totals = (f"{cause} {signed_days(halves / 2)}" for cause, halves in by_cause.most_common() if halves)
        st.caption(md(f"By cause: {'; '.join(totals)}."))
    table(("Working days", "What", "Cause", "Owner"), rows, "Nothing has moved it.")


def show_causes(page: PageContext, phase_id: str | None) -> None:
    """What has moved that date since the baseline."""
    compute = partial(move_figure, page.context, page.snapshot, phase_id)
    reading = figure_for(page, MOVE, phase_id, compute, "Reading the journal…")
    updating_note(page.age_note(reading))
    if (moved := reading.value) and moved.since:
        since = (
            f"the baseline of {format_date(moved.since)}" if baseline_of(page) else format_date(moved.since)
        )
        st.subheader(f"Since {since}: {moved.words}", anchor=False)
        account_table(page, moved, _MAX_CAUSES)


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
