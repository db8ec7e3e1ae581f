"""The plan as a Gantt chart, and why each task has its date."""

from collections.abc import Sequence
from itertools import islice, pairwise

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.charts.base import draw_clickable
from npi.dashboard.charts.gantt import Row, gantt
from npi.dashboard.components import task_lists
from npi.dashboard.components.grids import node_url
from npi.dashboard.components.inputs import axis_names, phase_names
from npi.dashboard.components.layout import Figure, figures, link, table, truncation_note
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import dot_label, md
from npi.dashboard.theme import BAD, MUTED, PLAIN
from npi.dashboard.views.schedule import rows
from npi.model.formatting import format_date, format_days, truncated_list
from npi.model.nodes.node import Node, nodes_of
from npi.model.nodes.signoff import SignOffNode
from npi.model.plan.graph_ids import gate_node
from npi.model.plan.tasks import Task
from npi.readiness.goals import goal
from npi.reports.text.goals import date_words
from npi.schedule.cpm.near_paths import near_paths
from npi.schedule.explain import explain

_WINDOW = 50
_ALL_PHASES = "*"

_MAX_NEIGHBOURS = 6
_MAX_CAUSES = 10


def show(page: PageContext) -> None:
    if not page.program.tasks:
        task_lists.show_no_tasks(page)
        return
    with st.container():
        if node := st.query_params.get("task"):
            _show_task(page, node)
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


def _show_task(page: PageContext, node: str) -> None:
    schedule = page.assessment.schedule
    if node not in schedule.network.index:
        st.warning(md(f'The plan has no active task "{node}".'))
        return
    why = page.cached(
        ("why", node),
        lambda: explain(schedule, node, name=lambda task: f"“{task.title}”"),
        depends_on="schedule",
    )
    timing, task = why.timing, why.timing.task
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(md(task.title), anchor=False)
            for words, url in _related_pages(page, task).items():
                st.html(link(words, url), width="content")
            st.button("Close", on_click=_close)
        figures(
            Figure("Start", format_date(timing.early_start)),
            Figure("Finish", format_date(timing.early_finish)),
            Figure("Total float", "Done" if timing.done else format_days(timing.total_float_days)),
            Figure("Estimate", str(task.estimate or "None")),
            Figure("Owner", task.owner or "None"),
        )
        causes = (*why.causes, *why.calendar, *why.late)
        rows = [
            (link(c.text, page.url("schedule", task=c.task_id)) if c.task_id else c.text,)
            for c in causes[:_MAX_CAUSES]
        ]
        table(("Why it has these dates",), rows)
        truncation_note(_MAX_CAUSES, len(causes))
        st.graphviz_chart(_neighbourhood(page, node, set(why.path)))


def _related_pages(page: PageContext, task: Task) -> dict[str, str]:
    if isinstance(task, Node):
        return {"Open": node_url(page, task)} if task.page else {}
    return {
        "Edit": page.url("update", view="add-or-edit-a-task", task=task.id),
        "What if it is late?": page.url("long-poles", view="what-if", task=task.id),
    }


def _close() -> None:
    st.query_params.pop("task", None)


def _neighbourhood(page: PageContext, node: str, driving: set[str]) -> str:
    schedule = page.assessment.schedule
    graph = page.cached("structure", lambda: page.assessment.structure, depends_on="schedule")

    def box(name: str, colour: str) -> str:
        timing = schedule.timing(name)
        label = dot_label(timing.task.title, "done" if timing.done else format_date(timing.early_finish))
        return (
            f'n{schedule.position(name)} [label={label} color="{colour}" penwidth={2 if name == node else 1}]'
        )

    here, lines = f"n{schedule.position(node)}", [box(node, PLAIN)]
    before = sorted(graph.predecessors(node), key=lambda name: name not in driving)
    for side, names in (("before", before), ("after", list(graph.successors(node)))):
        ends = {f"n{schedule.position(name)}": name in driving for name in islice(names, _MAX_NEIGHBOURS)}
        lines += (box(name, BAD if name in driving else MUTED) for name in islice(names, _MAX_NEIGHBOURS))
        if rest := len(names) - len(ends):
            lines.append(f'{side} [label="{rest:,} more" style=dashed color="{MUTED}"]')
            ends[side] = False
        for end, drives in ends.items():
            look = f'label=drives color="{BAD}" penwidth=2' if drives else f'color="{MUTED}"'
            lines.append(f"{end} -> {here} [{look}]" if side == "before" else f"{here} -> {end} [{look}]")
    font = "fontname=Helvetica fontsize=10"
    style = f"rankdir=LR bgcolor=transparent nodesep=0.12 node [shape=box style=rounded {font}] edge [{font}]"
    return f"digraph {{ {style} {' '.join(lines)} }}"
