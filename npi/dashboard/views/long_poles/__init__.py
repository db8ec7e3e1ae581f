"""The Long poles page: what would bring a gate's date forward."""

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.charts.base import draw, ranked_bars
from npi.dashboard.components.grids import node_url
from npi.dashboard.components.headline import committed_phase
from npi.dashboard.components.inputs import axis_names
from npi.dashboard.components.layout import (
    chip,
    link,
    long_table,
    noted,
    progress_bar,
    table,
    truncation_note,
)
from npi.dashboard.components.task_lists import show_no_tasks, title_of
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.dashboard.views.long_poles import what_if
from npi.model.formatting import pluralize, truncated_list
from npi.readiness.playbook.findings import Audit, Finding
from npi.readiness.poles import Decoupling, decouplings, long_poles
from npi.reports.pack.advice import check_finding, quoted
from npi.reports.text.goals import date_words
from npi.reports.text.status import AUDIT_WORDS, CHECK_WORDS
from npi.services.plans.checks import checks_of
from npi.services.reviews.playbook import playbook_of

_MAX_BARS = 15
_MAX_LINKS = 10
_MEASURE = "Drag, in working days"

_MAX_FINDINGS = 25
_MAX_TASKS = 2000
_MENDED_AT = {
    "dvt-workloads": ("set-up", "criteria"),
    "review-time": ("set-up", "groups"),
    "first-workload": ("set-up", "fleet"),
}
"""The page and view for the audits that are not about tasks."""
_LOOKS = {"flagged": "warn", "failed": "warn", "clear": "pass", "passed": "pass"}
"""Advice blocks nothing, so it is never red."""


def show(page: PageContext) -> None:
    if not page.program.tasks:
        show_no_tasks(page)
        return
    tabs = {
        "Drag": show_drag,
        "Cutting plan": show_plan,
        "What if": what_if.show,
        "Scenarios": what_if.show_scenarios,
        "Playbook": show_playbook,
        "Plan checks": show_checks,
    }
    query_params.tabs(page, tabs)


def show_drag(page: PageContext) -> None:
    phase = query_params.goal_phase(page, committed_phase(page))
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


def show_plan(page: PageContext) -> None:
    assessment = page.assessment.with_server_links
    with st.container(horizontal=True):
        plan = what_if.chosen_cutting_plan(page)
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
            link("Try it", page.url("long-poles", **address, steps=str(number))),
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
            link("Try it", page.url("long-poles", **_unlinking(each))),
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


def show_playbook(page: PageContext) -> None:
    audits = page.cached(
        "playbook", lambda: playbook_of(page.context, page.snapshot), depends_on=("schedule", "evidence")
    ).audits
    audit_rows = [
        (
            chip(_LOOKS.get(each.state, "skipped"), AUDIT_WORDS[each.state]),
            each.title,
            noted(each.summary, each.remedy and link(quoted(each.remedy), _remedy_url(page, each))),
        )
        for each in audits
    ]
    table(("", "Practice", "Finding"), audit_rows)
    for audit in audits:
        if audit.findings:
            with st.expander(md(f"{audit.title} ({len(audit.findings):,})")):
                rows = [
                    (link(each.text, _finding_url(page, audit, each)),)
                    for each in audit.findings[:_MAX_FINDINGS]
                ]
                table(("Finding",), rows)
                truncation_note(
                    _MAX_FINDINGS, len(audit.findings), "A review pack's workbook lists them all."
                )


def _remedy_url(page: PageContext, audit: Audit) -> str:
    path, view = _MENDED_AT.get(audit.id, ("plan", "tasks"))
    return page.url(path, view=view)


def _finding_url(page: PageContext, audit: Audit, finding: Finding) -> str:
    schedule = page.assessment.schedule
    if audit.id in _MENDED_AT or finding.subject not in schedule.network.index:
        return _remedy_url(page, audit)
    return node_url(page, schedule.task(finding.subject))


def show_checks(page: PageContext) -> None:
    checks = page.cached(
        "checks", lambda: checks_of(page.context, page.snapshot), depends_on=("schedule", "decisions")
    )
    st.caption("The 14 DCMA checks, as advice. They count unfinished detail tasks.")
    rows = [
        (
            chip(_LOOKS.get(each.state, "skipped"), CHECK_WORDS[each.state]),
            each.name,
            each.limit,
            noted(check_finding(each), quoted(each.remedy) if each.state == "failed" else ""),
        )
        for each in checks
    ]
    table(("", "Check", "Limit", "Result"), rows)
    if offending := {each.id: each for each in checks if each.tasks}:
        names = {"": "Choose a check"} | {
            name: f"{each.name} ({len(each.tasks):,})" for name, each in offending.items()
        }
        if chosen := query_params.select("Show the tasks behind", "check", names, width=320):
            tasks = map(page.assessment.schedule.task, offending[chosen].tasks[:_MAX_TASKS])
            long_table(("Id", "Task", "Owner"), ((task.id, task.title, task.owner) for task in tasks))
            truncation_note(_MAX_TASKS, len(offending[chosen].tasks))
