"""The plan as a Gantt chart, and why each task has its date."""

from collections.abc import Sequence
from itertools import pairwise

import streamlit as st

from npi.dashboard import address, task_lists
from npi.dashboard.blocks import link, table
from npi.dashboard.charts.base import draw_clickable
from npi.dashboard.charts.gantt import Row, gantt
from npi.dashboard.choices import axis_names, phase_names
from npi.dashboard.views.schedule import rows, task_detail
from npi.dashboard.visit import Visit
from npi.model.nodes import gate_node, node_kind
from npi.model.wording import day_count, some
from npi.readiness.goals import goal
from npi.reports.goal_words import date_words
from npi.schedule.near_paths import near_paths

_WINDOW = 50
_ALL_PHASES = "*"


def show(visit: Visit) -> None:
    if not visit.program.tasks:
        task_lists.show_no_tasks(visit)
        return
    with st.container():
        if node := st.query_params.get("task"):
            task_detail.show(visit, node)
    address.tabs(
        visit, {"Critical path": _show_path, "By axis and phase": _show_outline, "Search": _show_search}
    )


def _show_path(visit: Visit) -> None:
    assessment, coming = visit.assessment, visit.assessment.standing.next_gate
    schedule = assessment.schedule
    with st.container(horizontal=True, vertical_alignment="bottom"):
        driven = coming and len(assessment.path_to(coming.phase.id)) > 1
        phase = address.goal_phase(visit, coming.phase.id if coming and driven else None)
        end = gate_node(phase) if phase else None
        paths = visit.per_plan(("near paths", end), lambda: near_paths(schedule, end, most=15))
        path = visit.per_plan(
            ("path", end), lambda: rows.without_pass_throughs(schedule, schedule.path_to(end))
        )
        shown = path[address.window(len(path), _WINDOW)]
    target = goal(assessment, phase)
    st.text(f"{target.title}: {date_words(target)}. Click a bar to see why it has its date.")
    _draw(visit, rows.node_rows(visit, shown, critical=True), list(pairwise(shown)))
    st.subheader("The next-longest paths", anchor=False)
    listed = [
        (
            day_count(each.float_days),
            link(some([task_lists.title_of(visit, n) for n in own], 6), visit.url("schedule", task=own[0])),
        )
        for each in paths[1:]
        if (own := [n for n in rows.without_pass_throughs(schedule, each.tasks) if node_kind(n) != "signoff"])
    ]
    table(("Float", "Where it leaves the critical path"), listed[:5], "No other path leads there.")


def _show_outline(visit: Visit) -> None:
    groups = visit.per_plan("outline", lambda: rows.outline(visit))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        phases = {"": "All that is open", _ALL_PHASES: "All phases"} | phase_names(visit.program)
        phase = address.select("Phase", "phase", phases)
        axis = address.select("Axis", "axis", {"": "All axes"} | axis_names(visit.program))
        chosen = [
            group
            for group in _of_phase(visit, groups, phase)
            if not axis or group.axis == axis or group.is_gate
        ]
        opened = set(st.query_params.get_all("open"))
        lines = rows.outline_lines(
            chosen, lambda group: bool(axis) or len(chosen) == 1 or group.key in opened
        )
        shown = lines[address.window(len(lines), _WINDOW)]
    st.caption("Click a group to open or close it, and a task to see why it has its date.")
    _draw(visit, rows.outline_rows(visit, shown))


def _of_phase(visit: Visit, groups: Sequence[rows.Group], phase: str) -> Sequence[rows.Group]:
    if phase == _ALL_PHASES:
        return groups
    if phase:
        return [group for group in groups if group.phase == phase]
    exited = {gate.phase.id for gate in visit.assessment.standing.gates if gate.state == "exited"}
    open_tasks = visit.assessment.graph.open_tasks  # an exited phase's are carried over
    return [each for each in groups if each.phase not in exited or open_tasks.get((each.axis, each.phase))]


def _show_search(visit: Visit) -> None:
    schedule = visit.assessment.schedule
    with st.container(horizontal=True, vertical_alignment="bottom"):
        words = address.search("Find")
        found = task_lists.matching(visit, words) if words else task_lists.by_start(visit)
        shown = [schedule.tasks[n].id for n in found[address.window(len(found), _WINDOW)]]
    _draw(visit, rows.node_rows(visit, shown))


def _draw(visit: Visit, shown: Sequence[Row], arrows: Sequence[tuple[str, str]] = ()) -> None:
    if shown:
        draw_clickable(gantt(shown, visit.today, arrows), "gantt", _clicked)
    else:
        st.caption("There is nothing to show here.")


def _clicked(row_id: str) -> None:
    if row_id.startswith(rows.GROUP_PREFIX):
        opened, toggled = set(st.query_params.get_all("open")), row_id.removeprefix(rows.GROUP_PREFIX)
        st.query_params["open"] = sorted(opened ^ {toggled})
    else:
        st.query_params["task"] = row_id
