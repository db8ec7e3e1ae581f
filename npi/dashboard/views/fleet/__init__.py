"""The Fleet page: units by rack and slot, and the build matrix."""

from collections import Counter
from functools import partial

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.charts.base import draw, draw_clickable
from npi.dashboard.charts.evidence import fleet_map
from npi.dashboard.charts.fleet import Racks, pareto_chart, rack_chart, racks_of, worst_of_each
from npi.dashboard.components.confirmations import show_requests
from npi.dashboard.components.layout import banner, long_table, next_step, table
from npi.dashboard.context import PageContext
from npi.dashboard.views.fleet import changes, unit
from npi.gating.selection.placement import Placement
from npi.gating.verdicts.yields import has_yield
from npi.model.fleet import Fleet, Unit
from npi.model.program.criteria import WORST_FIRST, Criterion
from npi.reports.text.names import named_failures
from npi.services.auth.permissions import tpms_and_owners
from npi.services.evidence.overview import criterion_nodes
from npi.services.units.views import failure_pareto, first_pass_by_config, fleet_of

_RACKS_A_PAGE = 24
_UNITS_A_PAGE = 2000


def show(page: PageContext) -> None:
    fleet = fleet_of(page.context, page.program_id)
    views = {"Racks": _show_racks, "Unit": unit.show, "Build matrix": _show_matrix, "All units": _show_list}
    if page.user in tpms_and_owners(page.program):
        views |= {"Edit": changes.show_forms, "Import": changes.show_import}
    query_params.tabs(page, {title: partial(view, fleet=fleet) for title, view in views.items()})
    requests = page.assessment.evaluation.requests
    show_requests(page, (each for each in requests if each.event.kind == "removal_requested"))


def _show_racks(page: PageContext, fleet: Fleet) -> None:
    criteria = [each for each in page.program.criteria if each.counts_roster]
    if not criteria:
        next_step("No criterion judges each node yet.", "Add criteria.", page.set_up_url("criteria"))
        return
    criterion = _chosen(page, "Colour by", criteria)
    verdict = page.assessment.evaluation.verdicts[criterion.id]
    banner(verdict.state, criterion.title, [verdict.summary])

    def place() -> Racks:
        states = criterion_nodes(page.context, page.program_id, criterion.id, page.snapshot.watermark)
        return racks_of(Placement.of(fleet), states)

    if not (racks := page.cached(("racks", criterion.id), place, depends_on="evidence")):
        st.caption("No node is known yet. Import units, state the program's nodes, or upload results.")
        return
    names = list(racks)
    if len(names) > _RACKS_A_PAGE:
        st.subheader("Every rack, by its worst slot", anchor=False)

        def turn_to(rack: str) -> None:
            st.query_params["page"] = str(names.index(rack) // _RACKS_A_PAGE + 1 if rack in racks else 1)

        draw_clickable(fleet_map(worst_of_each(racks)), "racks", turn_to)
    shown = {name: racks[name] for name in names[query_params.window(len(names), _RACKS_A_PAGE)]}
    draw_clickable(rack_chart(shown), "slots", lambda name: st.query_params.update(view="unit", unit=name))
    st.caption("Click a slot for that unit's history and results.")


def _chosen(page: PageContext, label: str, criteria: list[Criterion]) -> Criterion:
    """By default, the worst one at the next gate."""
    program, verdicts = page.program, page.assessment.evaluation.verdicts
    first = min(
        criteria,
        key=lambda each: (each.phase != page.next_gate.phase.id, WORST_FIRST.index(verdicts[each.id].state)),
    )
    titles = {each.id: f"{program.phase(each.phase).name} · {each.title}" for each in criteria}
    return program.criterion(query_params.select(label, "criterion", titles, first.id, width=440))


def _show_matrix(page: PageContext, fleet: Fleet) -> None:
    if fleet:
        _show_builds(page, fleet)
    else:
        st.caption("With a units table, this shows each config and its versions.")
    where, marks = (page.context, page.program_id), page.snapshot.watermark
    if criteria := list(filter(has_yield, page.program.criteria)):
        st.subheader("First-pass yield", anchor=False)
        chosen = _chosen(page, "Of", criteria).id
        found = page.cached(
            ("yield", chosen), lambda: first_pass_by_config(*where, chosen, marks), depends_on="evidence"
        )
        rows = (
            (
                config or "No config",
                each.tried,
                each.passed,
                f"{int(1000 * each.passed / each.tried) / 10:g}%",
            )
            for config, each in found.items()
        )
        table(("Config", "Units tried", "Passed at once", "Yield"), rows, "No unit has been tried yet.")
    st.subheader("Failures by test", anchor=False)
    phase = query_params.gate(page).phase.id
    pareto = page.cached(
        ("pareto", phase), lambda: failure_pareto(*where, phase, marks), depends_on="evidence"
    )
    if pareto:
        own = (each for each in page.program.criteria if each.phase == phase)
        draw(pareto_chart(named_failures(own, pareto)))
        st.caption("A check counts every unit that has ever failed it; a measurement, those that fail now.")
    else:
        st.caption("No unit has failed a test of this gate.")


def _show_builds(page: PageContext, fleet: Fleet) -> None:
    build = page.assessment.evaluation.builds.at(page.snapshot.watermark.moment)
    counts = Counter((each.config, each.versions, each.in_service) for each in fleet.units.values())
    components = sorted({*build, *(name for _, versions, _ in counts for name, _ in versions)})
    rows = [
        (
            config or "No config",
            *((build | dict(versions)).get(name, "") for name in components),
            counts[config, versions, True],
            counts[config, versions, False],
        )
        for config, versions in sorted({key[:2] for key in counts})
    ]
    (table if len(rows) <= 40 else long_table)(("Config", *components, "In service", "Out of service"), rows)


def _show_list(page: PageContext, fleet: Fleet) -> None:
    if not fleet:
        st.caption("There is no units table, so each hostname stands for one unit.")
        return
    wanted = query_params.text("Search", "search", "Serial, node, rack or version", width=260).casefold()
    rows = [unit.cells(page, each) for each in sorted(fleet.units.values()) if wanted in _text(each)]
    long_table(("Serial", *unit.HEADERS), rows[query_params.window(len(rows), _UNITS_A_PAGE)])


def _text(each: Unit) -> str:
    return " ".join((each.serial, *each[2:-1], *map("=".join, each.versions))).casefold()
