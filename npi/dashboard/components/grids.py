"""Status tables: gates, axes, product groups, blockers and criteria."""

from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup

from npi.dashboard.components.layout import chip, link, noted, owners, table
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.gating.gates.gates import Gate
from npi.model.formatting import format_date, pluralize
from npi.model.nodes.node import Blocker, Page, page_of
from npi.model.plan.tasks import Task
from npi.readiness.assessment import gate_flags
from npi.readiness.axis_grid import AxisCell, axis_grid
from npi.readiness.outlook import due_blockers
from npi.reports.text.status import (
    axis_cell_words,
    axis_date_words,
    clears_cell,
    forecast_words,
    gate_look,
)

_MAX_BLOCKERS = 40


def _page_url(page: PageContext, target: Page) -> str:
    return page.url(target.name, **target.parameters)


def node_url(page: PageContext, node: Task) -> str:
    """The URL of the page that handles that graph node."""
    return _page_url(page, page_of(node))


def flags(page: PageContext, gate: Gate) -> None:
    """For whoever is about to approve or exit."""
    found = gate_flags(page.assessment, gate.phase.id)
    if found:
        st.warning("\n\n".join(md(f"{flag.text}.") for flag in found), icon=":material/flag:")


def blockers(page: PageContext, gate: Gate) -> None:
    due = due_blockers(page.assessment, gate)
    rows: list[Sequence[object]] = [
        (
            *_described(page, blocker),
            owners(blocker.owner),
            clears_cell(page.assessment, blocker),
        )
        for blocker in due[:_MAX_BLOCKERS]
    ]
    if rest := len(due) - len(rows):
        rows.append(("", link(f"… and {rest:,} more", page.url("criteria", gate=gate.phase.id)), "", ""))
    if not_due := len(gate.blockers) - len(due):
        words = f"{pluralize(not_due, 'criterion is', 'criteria are')} not due yet"
        rows.append((chip("not_due"), link(words, page.url("criteria", gate=gate.phase.id)), "", ""))
    table(("", f"What keeps {gate.phase.name} from exiting today", "Owner", "Clears"), rows, "Nothing.")


def _described(page: PageContext, blocker: Blocker) -> tuple[Markup, Markup]:
    url = _page_url(page, blocker.page)
    if blocker.state:
        return chip(blocker.state), noted(link(blocker.subject, url), blocker.detail)
    return chip("pending", "○ Open"), link(blocker.text, url)


def axes_by_phase(page: PageContext) -> None:
    grid = page.cached("axis grid", lambda: axis_grid(page.assessment), depends_on="schedule")
    judged = [gate for gate in page.assessment.evaluation.gates if not gate.declared]
    rows: list[Sequence[object]] = [
        (axis.title, *(_axis_cell(page, gate, grid.get((axis.id, gate.phase.id))) for gate in judged))
        for axis in page.program.axes
    ]
    rows.append((Markup("<b>Gate</b>"), *(_gate_cell(page, gate) for gate in judged)))
    table(("Axis", *(gate.phase.name for gate in judged)), rows)


def _gate_cell(page: PageContext, gate: Gate) -> Markup:
    assessment, phase_id = page.assessment, gate.phase.id
    return _dated(chip(gate_look(assessment, phase_id)), forecast_words(assessment, phase_id))


def _axis_cell(page: PageContext, gate: Gate, cell: AxisCell | None) -> Markup | str:
    if cell is None:
        return "\N{EN DASH}"
    state = link(chip(cell.state), page.url("criteria", gate=gate.phase.id))
    return noted(_dated(state, axis_date_words(cell)), axis_cell_words(cell))


def _dated(state: Markup, when: str) -> Markup:
    return Markup('{} <span class="npi-figure">{}</span>').format(state, when)


def groups_by_gate(page: PageContext) -> None:
    gates = [gate for gate in page.assessment.evaluation.gates if gate.signoffs]
    rows = [
        (group.title, *(_group_cell(page, gate, group.id) for gate in gates))
        for group in (page.program.product_groups if gates else ())
    ]
    table(
        ("Product group", *(gate.phase.name for gate in gates)), rows, "No gate asks a product group to sign."
    )


def _group_cell(page: PageContext, gate: Gate, group_id: str) -> Markup | str:
    signoff = next((each for each in gate.signoffs if each.group.id == group_id), None)
    if signoff is None:
        return "not asked"
    decided = signoff.decision if signoff.state != "pending" else None
    note = f"{decided.by}, {format_date(page.local(decided.time))}" if decided else ""
    return noted(link(chip(signoff.state), page.url("sign-off", group=group_id, gate=gate.phase.id)), note)
