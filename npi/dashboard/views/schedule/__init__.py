"""The plan as a Gantt chart, and why each task has its date."""

from collections.abc import Sequence
from itertools import pairwise

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.charts.base import draw_clickable
from npi.dashboard.charts.gantt import Row, gantt
from npi.dashboard.components import task_lists
from npi.dashboard.components.choices import axis_names, phase_names
from npi.dashboard.components.layout import link, table
from npi.dashboard.context import PageContext
from npi.dashboard.views.schedule import rows, task_detail
from npi.model.formatting import format_days, truncated_list
from npi.model.nodes.node import nodes_of
from npi.model.nodes.signoff import SignOffNode
from npi.model.plan.graph_ids import gate_node
from npi.readiness.goals import goal
from npi.reports.text.goals import date_words
from npi.schedule.cpm.near_paths import near_paths

_WINDOW = 50
_ALL_PHASES = "*"


def show(page: PageContext) -> None:
    if not page.program.tasks:
        task_lists.show_no_tasks(page)
        return
    with st.container():
        if node := st.query_params.get("task"):
            task_detail.show(page, node)
    query_params.tabs(
        page, {"Critical path": _show_path, "By axis and phase": _show_outline, "Search": _show_search}
    )


def _show_path(page: PageContext) -> None:
    assessment, coming = page.assessment, page.assessment.evaluation.next_gate
    schedule = assessment.schedule
    with st.container(horizontal=True, vertical_alignment="bottom"):
        driven = coming and len(assessment.path_to(coming.phase.id)) > 1
        phase = query_params.goal_phase(page, coming.phase.id if coming and driven else None)
        end = gate_node(phase) if phase else None
        paths = page.cached(
            ("near paths", end), lambda: near_paths(schedule, end, limit=15), depends_on="schedule"
        )
        path = page.cached(
            ("path", end),
            lambda: rows.without_pass_throughs(schedule, schedule.path_to(end)),
            depends_on="schedule",
        )
        shown = path[query_params.window(len(path), _WINDOW)]
    target = goal(assessment, phase)
    st.text(f"{target.title}: {date_words(target)}. Click a bar to see why it has its date.")
    _draw(page, rows.node_rows(page, shown, critical=True), list(pairwise(shown)))
    st.subheader("The next-longest paths", anchor=False)
    signoffs = {node.id for node in nodes_of(schedule.tasks, SignOffNode)}
    listed = [
        (
            format_days(each.float_days),
            link(
                truncated_list([task_lists.title_of(page, n) for n in own], 6),
                page.url("schedule", task=own[0]),
            ),
        )
        for each in paths[1:]
        if (own := [n for n in rows.without_pass_throughs(schedule, each.tasks) if n not in signoffs])
    ]
    table(("Float", "Where it leaves the critical path"), listed[:5], "No other path leads there.")


def _show_outline(page: PageContext) -> None:
    groups = page.cached("outline", lambda: rows.outline(page), depends_on="schedule")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        phases = {"": "All that is open", _ALL_PHASES: "All phases"} | phase_names(page.program)
        phase = query_params.select("Phase", "phase", phases)
        axis = query_params.select("Axis", "axis", {"": "All axes"} | axis_names(page.program))
        chosen = [
            group
            for group in _of_phase(page, groups, phase)
            if not axis or group.axis == axis or group.is_gate
        ]
        opened = set(st.query_params.get_all("open"))
        lines = rows.outline_lines(
            chosen, lambda group: bool(axis) or len(chosen) == 1 or group.key in opened
        )
        shown = lines[query_params.window(len(lines), _WINDOW)]
    st.caption("Click a group to open or close it, and a task to see why it has its date.")
    _draw(page, rows.outline_rows(page, shown))


def _of_phase(page: PageContext, groups: Sequence[rows.Group], phase: str) -> Sequence[rows.Group]:
    if phase == _ALL_PHASES:
        return groups
    if phase:
        return [group for group in groups if group.phase == phase]
    exited = {gate.phase.id for gate in page.assessment.evaluation.gates if gate.state == "exited"}
    open_tasks = page.assessment.graph.open_tasks  # an exited phase's are carried over
    return [each for each in groups if each.phase not in exited or open_tasks.get((each.axis, each.phase))]


def _show_search(page: PageContext) -> None:
    schedule = page.assessment.schedule
    with st.container(horizontal=True, vertical_alignment="bottom"):
        words = query_params.search("Find")
        found = task_lists.matching(page, words) if words else task_lists.by_start(page)
        shown = [schedule.tasks[n].id for n in found[query_params.window(len(found), _WINDOW)]]
    _draw(page, rows.node_rows(page, shown))


def _draw(page: PageContext, shown: Sequence[Row], arrows: Sequence[tuple[str, str]] = ()) -> None:
    if shown:
        draw_clickable(gantt(shown, page.today, arrows), "gantt", _clicked)
    else:
        st.caption("There is nothing to show here.")


def _clicked(row_id: str) -> None:
    if row_id.startswith(rows.GROUP_PREFIX):
        opened, toggled = set(st.query_params.get_all("open")), row_id.removeprefix(rows.GROUP_PREFIX)
        st.query_params["open"] = sorted(opened ^ {toggled})
    else:
        st.query_params["task"] = row_id
