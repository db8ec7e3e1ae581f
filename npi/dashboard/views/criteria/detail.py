"""One criterion: its verdict, its nodes, its trend and its records."""

from itertools import pairwise

import streamlit as st

from npi.dashboard import address
from npi.dashboard.blocks import banner, long_table
from npi.dashboard.charts.base import draw, draw_clickable
from npi.dashboard.charts.evidence import fleet_map, trend_chart
from npi.dashboard.text import md
from npi.dashboard.typed import pairs_text
from npi.dashboard.views.criteria import waivers
from npi.dashboard.visit import Visit
from npi.model.builds import build_text, changed_components
from npi.model.criteria import Criterion
from npi.model.rules import Attested
from npi.reports.words import summary_beside_basis
from npi.services.evidence.overview import criterion_nodes, criterion_trend
from npi.services.evidence.raw import criterion_records

_MAP_WINDOW = 2048
_MOST_RECORDS = 100


def show(visit: Visit, criterion: Criterion) -> None:
    standing = visit.assessment.standing
    verdict = standing.verdicts[criterion.id]
    build = standing.builds.at(visit.status.marks.moment, criterion.depends_on)
    facts = {
        "Build": pairs_text(build),
        "Newest result": verdict.newest and visit.when(verdict.newest),
        "Lapses": verdict.lapses and visit.when(verdict.lapses),
        "A failure costs": criterion.rework,
    }
    notes = [
        summary_beside_basis(verdict),
        verdict.basis[:1].upper() + verdict.basis[1:],
        " · ".join(f"{name}: {value}" for name, value in facts.items() if value),
    ]
    banner(verdict.state, criterion.title, filter(None, notes))
    waivers.show_actions(visit, criterion)
    if not isinstance(criterion.rule, Attested):
        by_node = _show_nodes(visit, criterion)
        _show_trend(visit, criterion)
        st.subheader("Raw records", anchor=False)
        node = address.text("Of this node", "node", "Click one above, or type", width=260) if by_node else ""
        _show_records(visit, criterion, node)
    with st.expander("The rule"):
        if about := " ".join(filter(None, (criterion.rationale, criterion.source))):
            st.markdown(md(about))
        rule = criterion.rule.model_dump(mode="json", exclude_defaults=True)
        st.code("\n".join(f"{key}: {value}" for key, value in rule.items()), language=None, wrap_lines=True)


def _show_nodes(visit: Visit, criterion: Criterion) -> bool:
    """Whether it has any."""
    where = (visit.context, visit.program_id, criterion.id)
    nodes = visit.per_evidence(("nodes", criterion.id), lambda: criterion_nodes(*where, visit.status.marks))
    if len(nodes) > 1:
        st.subheader("Nodes", anchor=False)
        shown = nodes[address.window(len(nodes), _MAP_WINDOW)]
        draw_clickable(fleet_map(shown), "fleet", lambda node: st.query_params.update(node=node))
    return bool(nodes)


def _show_trend(visit: Visit, criterion: Criterion) -> None:
    where, marks = (visit.context, visit.program_id, criterion.id), visit.status.marks
    trend = visit.per_evidence(("trend", criterion.id), lambda: criterion_trend(*where, marks))
    if not trend.points:
        return
    changes = [
        (moment, build_text(changed_components(before, after)))
        for (_, before), (moment, after) in pairwise(visit.assessment.standing.builds.changes)
        if before != after and trend.points[0].time <= moment <= marks.moment
    ]
    st.subheader("Over time", anchor=False)
    draw(trend_chart(trend, changes, visit.program.zone))


def _show_records(visit: Visit, criterion: Criterion, node: str) -> None:
    records = visit.per_evidence(
        ("records", criterion.id, node),
        lambda: criterion_records(visit.context, visit.program_id, criterion.id, node or None, _MOST_RECORDS),
    )
    if not records:
        st.caption("No result has come for it. Upload some, or connect the cluster.")
        return
    rows = [
        {
            "Ran": each.result.time and visit.when(each.result.time),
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
        for each in records
    ]
    headers = [header for header in rows[0] if any(row[header] not in (None, "") for row in rows)]
    long_table(headers, ([row[header] for header in headers] for row in rows))
    if len(records) == _MOST_RECORDS:
        st.caption(f"The newest {_MOST_RECORDS}.")
