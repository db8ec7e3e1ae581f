"""The Criteria page: verdicts, their nodes and raw records, uploads and sources."""

from itertools import pairwise

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.charts.base import draw, draw_clickable
from npi.dashboard.charts.evidence import fleet_map, trend_chart
from npi.dashboard.components.bugs import bugs_table, register_of
from npi.dashboard.components.inputs import pairs_text
from npi.dashboard.components.layout import banner, long_table, next_step
from npi.dashboard.components.verdicts import criteria_table, trends_of
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.dashboard.views.criteria import results, sources, waivers
from npi.gating.rules.base import MeasuredRule
from npi.model.program.builds import build_text, changed_components
from npi.model.program.criteria import Criterion
from npi.reports.text.names import without_key
from npi.reports.text.status import criterion_look, summary_beside_basis
from npi.services.auth.permissions import uploaders_of
from npi.services.evidence.overview import criterion_nodes, criterion_trend
from npi.services.evidence.raw import criterion_records
from npi.services.trackers.filing import bug_links

_MAP_WINDOW = 2048
_MAX_RECORDS = 100


def show(page: PageContext) -> None:
    tabs = {
        "Verdicts": _show_verdicts,
        "Upload results": results.show_upload,
        "Batches": results.show_batches,
        "Sources": sources.show,
        "Waivers": waivers.show_all,
    }
    may_upload = page.user in uploaders_of(page.program)
    if not may_upload:
        del tabs["Upload results"]
    query_params.tabs(page, tabs)
    if not may_upload:
        st.caption(
            "To upload results, ask a TPM to make you a criterion's or axis's owner, or a group's member."
        )


def _show_verdicts(page: PageContext) -> None:
    program = page.program
    if not program.criteria:
        next_step("Nothing judges this program yet.", "Add criteria.", page.set_up_url("criteria"))
        return
    with st.container(horizontal=True):
        titles = {each.id: f"{program.phase(each.phase).name} · {each.title}" for each in program.criteria}
        chosen = query_params.select(
            "Criterion", "criterion", {"": "All of a gate's criteria"} | titles, width=440
        )
        gate = None if chosen else query_params.gate(page)
    if gate:
        criteria = (each for each in program.criteria if each.phase == gate.phase.id)
        criteria_table(page, criteria, trends_of(page, gate.phase.id), "This gate has none.")
    else:
        _show_criterion(page, program.criterion(chosen))


def _show_criterion(page: PageContext, criterion: Criterion) -> None:
    evaluation = page.assessment.evaluation
    verdict = evaluation.verdicts[criterion.id]
    build = evaluation.builds.at(page.snapshot.watermark.moment, criterion.depends_on)
    facts = {
        "Build": pairs_text(build),
        "Newest result": verdict.newest and page.when(verdict.newest),
        "Lapses": verdict.lapses and page.when(verdict.lapses),
        "A failure costs": criterion.rework,
    }
    notes = [
        without_key(criterion, summary_beside_basis(verdict)),
        verdict.basis[:1].upper() + verdict.basis[1:],
        " · ".join(f"{name}: {value}" for name, value in facts.items() if value),
    ]
    banner(criterion_look(page.assessment, criterion.id), criterion.title, filter(None, notes))
    if verdict.needs_rework:
        _show_bug_links(page, criterion)
    waivers.show_actions(page, criterion)
    if bugs := verdict.bugs or verdict.fixes:
        st.subheader("Open bugs", anchor=False)
        bugs_table(page, list(filter(None, map(register_of(page).find, (bug.id for bug in bugs)))))
    if isinstance(criterion.rule, MeasuredRule):
        by_node = _show_nodes(page, criterion)
        _show_trend(page, criterion)
        st.subheader("Raw records", anchor=False)
        node = (
            query_params.text("Of this node", "node", "Click one above, or type", width=260)
            if by_node
            else ""
        )
        _show_records(page, criterion, node)
    with st.expander("The rule"):
        if about := " ".join(filter(None, (criterion.rationale, criterion.source))):
            st.markdown(md(about))
        rule = criterion.rule.model_dump(mode="json", exclude_defaults=True)
        st.code("\n".join(f"{key}: {value}" for key, value in rule.items()), language=None, wrap_lines=True)


def _show_bug_links(page: PageContext, criterion: Criterion) -> None:
    if not (links := bug_links(page.context, page.program_id, criterion.id)):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        for each in links:
            if each.url:
                which = f" ({each.source})" if len(links) > 1 else ""
                st.link_button(md(f"File a bug in {each.tracker}{which}"), each.url)
            else:
                st.caption(md(f"To file a bug in {each.tracker}, sync the source {each.source} once."))


def _show_nodes(page: PageContext, criterion: Criterion) -> bool:
    """Returns whether the criterion has any nodes to show."""
    where = (page.context, page.program_id, criterion.id)
    nodes = page.cached(
        ("nodes", criterion.id),
        lambda: criterion_nodes(*where, page.snapshot.watermark),
        depends_on="evidence",
    )
    if len(nodes) > 1:
        st.subheader("Nodes", anchor=False)
        shown = nodes[query_params.window(len(nodes), _MAP_WINDOW)]
        draw_clickable(fleet_map(shown), "fleet", lambda node: st.query_params.update(node=node))
    return bool(nodes)


def _show_trend(page: PageContext, criterion: Criterion) -> None:
    where, marks = (page.context, page.program_id, criterion.id), page.snapshot.watermark
    trend = page.cached(
        ("trend", criterion.id), lambda: criterion_trend(*where, marks), depends_on="evidence"
    )
    if not trend.points:
        return
    changes = [
        (moment, build_text(changed_components(before, after)))
        for (_, before), (moment, after) in pairwise(page.assessment.evaluation.builds.changes)
        if before != after and trend.points[0].time <= moment <= marks.moment
    ]
    st.subheader("Over time", anchor=False)
    draw(trend_chart(trend, changes, page.program.zone))


def _show_records(page: PageContext, criterion: Criterion, node: str) -> None:
    records = page.cached(
        ("records", criterion.id, node),
        lambda: criterion_records(page.context, page.program_id, criterion.id, node or None, _MAX_RECORDS),
        depends_on="evidence",
    )
    if not records:
        nothing = "No result has come for it. Upload some, or connect the cluster."
        st.caption(md(f'It has no result from "{node}". Clear the filter to see all.' if node else nothing))
        return
    rows = [
        {
            "Ran": each.result.time and page.when(each.result.time),
            "Node": each.result.node,
            "Device": each.result.device,
            "Status": each.result.status,
            "Value": each.result.value,
            "Unit": each.result.unit,
            "Message": each.result.message,
            "Left out": each.left_out,
            "Run by": each.result.run_by,
            "From": each.result.origin,
            "Batch": each.batch,
        }
        for each in sorted(records, key=lambda each: each.result.status != "fail")
    ]
    headers = [header for header in rows[0] if any(row[header] not in (None, "") for row in rows)]
    long_table(headers, ([row[header] for header in headers] for row in rows))
    if len(records) == _MAX_RECORDS:
        st.caption(f"The newest {_MAX_RECORDS}, with any failures first.")
