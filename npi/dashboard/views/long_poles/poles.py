"""Drag, the recursive plan, and links worth removing."""

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.charts.bars import ranked_bars
from npi.dashboard.charts.base import draw
from npi.dashboard.components.choices import axis_names
from npi.dashboard.components.grids import node_url
from npi.dashboard.components.headline import committed_phase
from npi.dashboard.components.layout import link, progress_bar, table, truncation_note
from npi.dashboard.components.task_lists import title_of
from npi.dashboard.context import PageContext
from npi.model.formatting import pluralize, truncated_list
from npi.readiness.poles import DEFAULT_STEPS, cutting_plan, decouplings, long_poles
from npi.reports.text.goals import date_words

_MAX_BARS = 15
_MAX_LINKS = 10
_MEASURE = "Drag, in working days"


def show_drag(page: PageContext) -> None:
    phase = query_params.goal_phase(page, committed_phase(page))
    with progress_bar("Finding each task's drag…") as progress:
        found = page.cached(
            ("poles", phase), lambda: long_poles(page.assessment, phase, progress), depends_on="schedule"
        )
    st.text(f"{found.goal.title}: {date_words(found.goal)}. Drag is how far it comes in without that work.")
    if not found.poles:
        st.caption(
            "No single task has drag: nothing is left, or parallel paths tie. The cutting plan names ties."
        )
        return
    draw(ranked_bars([(pole.task.title, pole.drag_days) for pole in found.poles[:_MAX_BARS]], _MEASURE))
    if len(found.poles) > _MAX_BARS:
        st.caption(f"The {_MAX_BARS} greatest of {len(found.poles):,}.")
    axes = axis_names(page.program)
    joint = {
        "By owner": [(each.name or "No owner", each.drag_days) for each in found.owners],
        "By axis": [(axes.get(each.name or "", "No axis"), each.drag_days) for each in found.axes],
    }
    for column, (title, values) in zip(st.columns(2, gap="large"), joint.items(), strict=True):
        if values:
            column.subheader(title, anchor=False)
            with column:
                draw(ranked_bars(values[:_MAX_BARS], _MEASURE, 26))


def show_plan(page: PageContext) -> None:
    assessment = page.assessment
    with st.container(horizontal=True):
        phase = query_params.goal_phase(page, committed_phase(page))
        cut = int(
            query_params.select("Cut each pole by", "cut", {str(n): f"{n}%" for n in (10, 25, 50, 100)}, "25")
        )
    with progress_bar("Cutting the longest pole, again and again…") as progress:
        plan = page.cached(
            ("cuts", phase, cut),
            lambda: cutting_plan(assessment, phase, cut, DEFAULT_STEPS, progress),
            depends_on="schedule",
        )
        links = page.cached(
            ("decouple", phase), lambda: decouplings(assessment, phase, progress), depends_on="schedule"
        )
    rows = [
        (
            number,
            link(truncated_list([task.title for task in step.tasks]), node_url(page, step.tasks[0])),
            "Tied: cut them together" if len(step.tasks) > 1 else step.tasks[0].owner,
            step.gain_days,
            step.total_days,
            date_words(plan.goal, step.date),
        )
        for number, step in enumerate(plan.steps, start=1)
    ]
    table(("Step", "Cut", "Owner", "Gain (days)", "In all", plan.goal.title), rows, "No cut gains anything.")
    if plan.steps and plan.diminishes_after is not None:
        st.text(f"Returns diminish after {pluralize(plan.diminishes_after, 'step')}.")
    st.subheader("Links worth removing", anchor=False)
    listed = [
        (
            link(each.successor.title, node_url(page, each.successor)),
            title_of(page, each.link.predecessor),
            each.gain_days,
        )
        for each in links.links[:_MAX_LINKS]
    ]
    table(
        ("If this", "did not wait for", "Gain (days), alone"), listed, "Removing any one link gains nothing."
    )
    truncation_note(_MAX_LINKS, len(links.links))
    if links.untried:
        st.caption(f"{pluralize(links.untried, 'driving link')} after the shortest tasks were not tried.")
