"""The Options page: what would bring a gate's date forward."""

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.charts.base import draw, ranked_bars
from npi.dashboard.components.grids import node_url
from npi.dashboard.components.inputs import axis_names
from npi.dashboard.components.layout import (
    link,
    progress_bar,
    table,
    truncation_note,
)
from npi.dashboard.components.task_lists import show_no_tasks, title_of
from npi.dashboard.context import PageContext
from npi.dashboard.views.options import health, what_if
from npi.model.formatting import pluralize, truncated_list
from npi.readiness.poles import CuttingPlan, Decoupling, decouplings, long_poles
from npi.reports.text.goals import date_words

_MAX_BARS = 15
_MAX_LINKS = 10
_MEASURE = "Drag, in working days"


def show(page: PageContext) -> None:
    if not page.program.tasks:
        show_no_tasks(page)
        return
    tabs = {
        "Long poles": show_poles,
        "What if": what_if.show,
        "Scenarios": what_if.show_scenarios,
        "Plan health": health.show,
    }
    query_params.tabs(page, tabs)


def show_poles(page: PageContext) -> None:
    with st.container(horizontal=True):
        plan = what_if.chosen_cutting_plan(page)
    show_drag(page, plan.goal.phase)
    show_plan(page, plan)


def show_drag(page: PageContext, phase: str | None) -> None:
    linked = page.assessment.with_server_links
    with progress_bar("Finding each task's drag…") as progress:
        found = page.cached(
            ("poles", phase), lambda: long_poles(linked, phase, progress), depends_on="schedule"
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


def show_plan(page: PageContext, plan: CuttingPlan) -> None:
    assessment = page.assessment.with_server_links
    st.subheader("Cutting plan", anchor=False)
    phase = plan.goal.phase
    address = {"view": "what-if", "suppose": "cuts", "gate": phase or "", "cut": f"{plan.cut_percent:g}"}
    with progress_bar("Trying the links…") as progress:
        links = page.cached(
            ("decouple", phase), lambda: decouplings(assessment, phase, progress), depends_on="schedule"
        )
    rows = [
        (
            number,
            link(truncated_list([task.title for task in step.tasks]), node_url(page, step.tasks[0])),
            f"cut to {truncated_list(step.lengths_typed)}",
            "Tied: cut them together" if len(step.tasks) > 1 else step.tasks[0].owner,
            step.gain_days,
            step.total_days,
            date_words(plan.goal, step.date),
            link("Try it", page.url("options", **address, steps=str(number))),
        )
        for number, step in enumerate(plan.steps, start=1)
    ]
    headers = ("Step", "Pole", "Time left", "Owner", "Gain (days)", "In all", plan.goal.title, "")
    table(headers, rows, "No cut gains anything.")
    if plan.steps and plan.diminishes_after is not None:
        st.text(f"Returns diminish after {pluralize(plan.diminishes_after, 'step')}.")
    st.subheader("Links worth removing", anchor=False)
    listed = [
        (
            link(each.successor.title, node_url(page, each.successor)),
            title_of(page, each.link.predecessor),
            each.gain_days,
            link("Try it", page.url("options", **_unlinking(each))),
        )
        for each in links.links[:_MAX_LINKS]
    ]
    table(
        ("If this", "did not wait for", "Gain (days), alone", ""),
        listed,
        "Removing any one link gains nothing.",
    )
    truncation_note(_MAX_LINKS, len(links.links))
    if links.untried:
        st.caption(f"{pluralize(links.untried, 'driving link')} after the shortest tasks were not tried.")


def _unlinking(found: Decoupling) -> dict[str, str]:
    return {
        "view": "what-if",
        "suppose": "unlink",
        "task": found.successor.id,
        "unlink": found.link.predecessor,
    }
