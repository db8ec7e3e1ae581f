"""One unit's criteria, moves, versions, waivers and results."""

from collections.abc import Iterator, Sequence

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.components.bugs import bugs_table, register_of
from npi.dashboard.components.inputs import pairs_text
from npi.dashboard.components.layout import chip, link, long_table, table
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.dashboard.views.criteria.waivers import waivers_table
from npi.gating.selection.placement import Placement
from npi.gating.selection.roster import Roster
from npi.model.fleet import Fleet, Unit
from npi.model.program.faults import faults_text
from npi.services.evidence.raw import DEFAULT_RECORDS, node_records
from npi.services.units.views import unit_records

HEADERS = ("Since", "Node", "State", "Config", "Rack", "Slot", "Versions")


def cells(page: PageContext, unit: Unit) -> Sequence[str]:
    """Its serial, and then `HEADERS`."""
    place = unit.node, unit.state, unit.config, unit.rack, unit.slot
    return unit.serial, page.when(unit.since), *place, pairs_text(dict(unit.versions))


def show(page: PageContext, fleet: Fleet) -> None:
    if not (asked := query_params.text("Serial or node", "unit", "SN-017 or t17", width=260)):
        st.caption("Type a serial or a node, or click a slot under Racks.")
        return
    placement = Placement.of(fleet)
    unit = fleet.find(asked) or (None if set(asked) & set("[],") else _at(placement, asked))
    name = placement.names[unit.serial] if unit else asked
    st.subheader(md(f"{unit.serial} at {unit.node or 'no node'}" if unit else asked), anchor=False)
    if unit:
        table(HEADERS, (cells(page, each)[1:] for each in reversed(fleet.history[unit.serial][-50:])))
    elif fleet:
        st.caption("The units table has no such serial, and no unit at such a node.")
    table(
        ("Criterion", "This unit", "What is wrong"), _standing(page, placement, name), "It is on no roster."
    )
    alone = Roster([name])
    waivers = [
        each
        for each in page.assessment.evaluation.waivers
        if (unit and unit.serial in each.terms.serials.values())
        or (
            (each.state in ("requested", "live") or not each.terms.serials)
            and any(alone.admits(node) for fault in each.faults for node in fault.nodes)
        )
    ]
    if waivers:
        st.subheader("Waivers", anchor=False)
        waivers_table(page, waivers)
    if bugs := register_of(page).of_unit(unit.serial if unit else asked):
        st.subheader("Bugs", anchor=False)
        bugs_table(page, bugs)
    _show_results(page, unit, name)


def _at(placement: Placement, node: str) -> Unit | None:
    return placement.fleet.units.get(placement.fleet.serial_at(placement.nodes.hosts(node[:255])[0]))


def _standing(page: PageContext, placement: Placement, name: str) -> Iterator[Sequence[object]]:
    program, alone = page.program, Roster([name])
    for criterion in (each for each in program.criteria if each.counts_roster):
        roster, verdict = (
            placement.roster(criterion.nodes or program.nodes).current,
            page.assessment.evaluation.verdicts[criterion.id],
        )
        faults = [
            each.model_copy(update={"nodes": ()})
            for each in verdict.faults
            if any(map(alone.admits, each.nodes))
        ]
        if faults or (roster.names and not set(name) & set("[],") and not roster.unlisted(name[:255])):
            if any(each.how != "silent" for each in faults):
                state = chip("fail", "Failing")
            elif any(map(alone.admits, verdict.off_build)):
                state = chip("stale", "Off-build")
            else:
                state = chip("missing", "Silent") if faults else chip("pass", "Passing")
            title = f"{program.phase(criterion.phase).name} · {criterion.title}"
            yield (
                link(title, page.url("criteria", criterion=criterion.id, node=name)),
                state,
                faults_text(faults, 3),
            )


def _show_results(page: PageContext, unit: Unit | None, name: str) -> None:
    where = page.context, page.program_id
    records = page.cached(
        ("unit results", unit and unit.serial, name),
        lambda: unit_records(*where, unit.serial) if unit else node_records(*where, name),
        depends_on="evidence",
    )
    st.subheader("Results", anchor=False)
    if not records:
        st.caption("No result has come for it.")
        return
    rows = (
        (
            r.time and page.when(r.time),
            r.check or r.metric,
            r.status,
            r.value,
            r.unit,
            r.node,
            r.device,
            r.build,
            r.message,
        )
        for r in (each.result for each in records)
    )
    long_table(("Ran", "Test", "Status", "Value", "Unit", "Node", "Device", "Build", "Message"), rows)
    if len(records) == DEFAULT_RECORDS:
        st.caption(f"The newest {DEFAULT_RECORDS}.")
