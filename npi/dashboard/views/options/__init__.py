"""The Options page: what would bring a gate's date forward."""

from functools import partial

import streamlit as st
from markupsafe import Markup

from npi.dashboard import query_params
from npi.dashboard.components.headline import committed_phase, figure_for, forecast_sentence, poles_of
from npi.dashboard.components.inputs import axis_names
from npi.dashboard.components.layout import (
    link,
    meter,
    next_step,
    noted,
    ranked_table,
    table,
    truncation_note,
    unbroken,
    updating_note,
)
from npi.dashboard.components.slips import owners_of, work_link
from npi.dashboard.components.task_lists import show_no_tasks
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.dashboard.theme import GOOD
from npi.dashboard.views.options import health, what_if
from npi.model.formatting import format_days, half_days, pluralize, truncated_list
from npi.model.nodes.node import work_title
from npi.readiness.goals import goal
from npi.readiness.poles import CuttingPlan, Step
from npi.reports.text.goals import date_words
from npi.services.figures.catalog import OPTIONS, Work, options_figure

_MAX_JOINT = 8
_DAYS = "Working days"


def show(page: PageContext) -> None:
    if not page.program.tasks:
        show_no_tasks(page)
        return
    tabs = {
        "Ranked": _show_ranked,
        "Long poles": _show_poles,
        "What if": what_if.show,
        "Scenarios": what_if.show_scenarios,
        "Plan health": health.show,
    }
    query_params.tabs(page, tabs)


def _show_ranked(page: PageContext) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        phase = query_params.goal_phase(page, committed_phase(page))
        st.markdown(md(forecast_sentence(page, phase)))
    target = goal(page.assessment, phase)
    if not target.unfit_reasons and target.date.date() <= page.today:
        next_step("No change to the plan can bring it in.", "See what it waits for.", page.url("overview"))
        return
    compute = partial(options_figure, page.snapshot, phase)
    reading = figure_for(page, OPTIONS, phase, compute, "Trying each option…")
    updating_note(page.age_note(reading))
    if reading.value is None:
        return
    if not (options := reading.value.options):
        url = page.url("options", view="long-poles", gate=phase or "")
        next_step("No single change brings it in. Paths may tie.", "See what to cut together.", url)
        return
    rows = [
        (
            meter(each.gain_days / options[0].gain_days, GOOD, format_days(half_days(each.gain_days))),
            work_link(page, Work(id=each.node or "", title=each.words)),
            owners_of(page, each.node or ""),
            unbroken(date_words(each.after)),
            link(
                unbroken("Try it"), page.url("options", view="what-if", **what_if.address_of(each.scenario))
            ),
        )
        for each in options
    ]
    table(("Gain", "Option", "Owner", f"{options[0].after.title} then", ""), rows)
    st.caption(
        "Each gain is in working days, for that option alone. A cut is about a quarter of the time left. "
        "Nothing here says that an option is safe: ask its owner."
    )


def _show_poles(page: PageContext) -> None:
    with st.container(horizontal=True):
        plan = what_if.chosen_cutting_plan(page)
    reading = poles_of(page, plan.goal.phase)
    updating_note(page.age_note(reading))
    if (found := reading.value) and found.total:
        axes = axis_names(page.program)
        tasks, joint = st.container(key="grids").columns([3, 2], gap="large")
        with tasks:
            st.subheader("Drag", anchor=False)
            ranked_table(
                ("Work", _DAYS), [(work_link(page, each), half_days(each.days)) for each in found.poles]
            )
            truncation_note(len(found.poles), found.total)
            st.caption("Drag is how far the date comes in if that work takes no time.")
        with joint:
            st.subheader("By owner and axis", anchor=False)
            owners = [(each.name or "No owner", half_days(each.drag_days)) for each in found.owners]
            ranked_table(("Owner", _DAYS), owners[:_MAX_JOINT])
            by_axis = [
                (axes.get(each.name or "", "No axis"), half_days(each.drag_days)) for each in found.axes
            ]
            ranked_table(("Axis", _DAYS), by_axis[:_MAX_JOINT])
    elif found:
        st.caption("No single task has drag: nothing is left, or parallel paths tie.")
    _show_cutting_plan(page, plan)


def _owners_of_step(page: PageContext, step: Step) -> Markup:
    first = Markup(", ").join(dict.fromkeys(owners_of(page, task.id) for task in step.tasks[:_MAX_JOINT]))
    return noted(first, "Tied: cut them together" if step.tasks[1:] else "")


def _show_cutting_plan(page: PageContext, plan: CuttingPlan) -> None:
    st.subheader("Cutting plan", anchor=False)
    address = {"suppose": "cuts", "gate": plan.goal.phase or "", "cut": f"{plan.cut_percent:g}"}
    rows = [
        (
            number,
            work_link(page, Work(id=step.tasks[0].id, title=truncated_list([*map(work_title, step.tasks)]))),
            f"cut to {truncated_list(step.lengths_typed)}",
            _owners_of_step(page, step),
            half_days(step.total_days) - half_days(step.total_days - step.gain_days),
            half_days(step.total_days),
            unbroken(date_words(plan.goal, step.date)),
            link(unbroken("Try it"), page.url("options", view="what-if", **address, steps=str(number))),
        )
        for number, step in enumerate(plan.steps, start=1)
    ]
    headers = ("Step", "Pole", "Time left", "Owner", "Gain, days", "Total", plan.goal.title, "")
    table(headers, rows, "No cut gains anything.")
    if plan.steps and plan.diminishes_after is not None:
        st.caption(f"Returns diminish after {pluralize(plan.diminishes_after, 'step')}.")
