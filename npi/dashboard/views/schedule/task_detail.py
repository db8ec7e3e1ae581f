"""One task: why it has its date, and its neighbours in the graph."""

from itertools import islice

import streamlit as st

from npi.dashboard.components.grids import node_url
from npi.dashboard.components.layout import Figure, figures, link, table, truncation_note
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import dot_label, md
from npi.dashboard.theme import BAD, MUTED, PLAIN
from npi.model.formatting import format_date, format_days
from npi.model.nodes.node import Node
from npi.model.plan.tasks import Task
from npi.schedule.explain import explain

_MAX_NEIGHBOURS = 6
_MAX_CAUSES = 10


def show(page: PageContext, node: str) -> None:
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
