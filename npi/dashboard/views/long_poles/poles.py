"""Drag, the recursive plan, and links worth removing."""

import streamlit as st

from npi.dashboard import address
from npi.dashboard.blocks import link, say_if_cut, table
from npi.dashboard.charts.bars import ranked_bars
from npi.dashboard.charts.base import draw
from npi.dashboard.choices import axis_names
from npi.dashboard.grids import node_url
from npi.dashboard.headline import committed_phase
from npi.dashboard.progress import progress_bar
from npi.dashboard.task_lists import title_of
from npi.dashboard.visit import Visit
from npi.model.wording import count, some
from npi.readiness.poles import DEFAULT_STEPS, cutting_plan, decouplings, long_poles
from npi.reports.goal_words import date_words

_MOST_BARS = 15
_MOST_LINKS = 10
_MEASURE = "Drag, in working days"


def show_drag(visit: Visit) -> None:
    phase = address.goal_phase(visit, committed_phase(visit))
    with progress_bar("Finding each task's drag…") as progress:
        found = visit.per_plan(("poles", phase), lambda: long_poles(visit.assessment, phase, progress))
    st.text(f"{found.goal.title}: {date_words(found.goal)}. Drag is how far it comes in without that work.")
    if not found.poles:
        st.caption(
            "No single task has drag: nothing is left, or parallel paths tie. The cutting plan names ties."
        )
        return
    draw(ranked_bars([(pole.task.title, pole.drag_days) for pole in found.poles[:_MOST_BARS]], _MEASURE))
    if len(found.poles) > _MOST_BARS:
        st.caption(f"The {_MOST_BARS} greatest of {len(found.poles):,}.")
    axes = axis_names(visit.program)
    joint = {
        "By owner": [(each.name or "No owner", each.drag_days) for each in found.owners],
        "By axis": [(axes.get(each.name or "", "No axis"), each.drag_days) for each in found.axes],
    }
    for column, (title, values) in zip(st.columns(2, gap="large"), joint.items(), strict=True):
        if values:
            column.subheader(title, anchor=False)
            with column:
                draw(ranked_bars(values[:_MOST_BARS], _MEASURE, 26))


def show_plan(visit: Visit) -> None:
    assessment = visit.assessment
    with st.container(horizontal=True):
        phase = address.goal_phase(visit, committed_phase(visit))
        cut = int(
            address.select("Cut each pole by", "cut", {str(n): f"{n}%" for n in (10, 25, 50, 100)}, "25")
        )
    with progress_bar("Cutting the longest pole, again and again…") as progress:
        plan = visit.per_plan(
            ("cuts", phase, cut), lambda: cutting_plan(assessment, phase, cut, DEFAULT_STEPS, progress)
        )
        links = visit.per_plan(("decouple", phase), lambda: decouplings(assessment, phase, progress))
    rows = [
        (
            number,
            link(some([task.title for task in step.tasks]), node_url(visit, step.tasks[0].id)),
            "Tied: cut them together" if len(step.tasks) > 1 else step.tasks[0].owner,
            step.gain_days,
            step.total_days,
            date_words(plan.goal, step.date),
        )
        for number, step in enumerate(plan.steps, start=1)
    ]
    table(("Step", "Cut", "Owner", "Gain (days)", "In all", plan.goal.title), rows, "No cut gains anything.")
    if plan.steps and plan.diminishes_after is not None:
        st.text(f"Returns diminish after {count(plan.diminishes_after, 'step')}.")
    st.subheader("Links worth removing", anchor=False)
    listed = [
        (
            link(each.successor.title, node_url(visit, each.successor.id)),
            title_of(visit, each.link.predecessor),
            each.gain_days,
        )
        for each in links.links[:_MOST_LINKS]
    ]
    table(
        ("If this", "did not wait for", "Gain (days), alone"), listed, "Removing any one link gains nothing."
    )
    say_if_cut(_MOST_LINKS, len(links.links))
    if links.untried:
        st.caption(f"{count(links.untried, 'driving link')} after the shortest tasks were not tried.")
