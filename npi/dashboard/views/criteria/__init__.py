"""From a verdict, to its nodes, to the raw record; and getting results in."""

import streamlit as st

from npi.dashboard import address
from npi.dashboard.blocks import next_step
from npi.dashboard.criteria_table import criteria_table
from npi.dashboard.views.criteria import detail, results, sources, waivers
from npi.dashboard.visit import Visit


def show(visit: Visit) -> None:
    address.tabs(
        visit,
        {
            "Verdicts": _show_verdicts,
            "Upload results": results.show_upload,
            "Batches": results.show_batches,
            "Sources": sources.show,
            "Waivers": waivers.show_all,
        },
    )


def _show_verdicts(visit: Visit) -> None:
    program = visit.program
    if not program.criteria:
        next_step("Nothing judges this program yet.", "Add criteria.", visit.url("set-up", view="criteria"))
        return
    with st.container(horizontal=True):
        titles = {each.id: f"{program.phase(each.phase).name} · {each.title}" for each in program.criteria}
        chosen = address.select(
            "Criterion", "criterion", {"": "All of a gate's criteria"} | titles, width=440
        )
        gate = None if chosen else address.gate(visit)
    if gate:
        criteria_table(
            visit, (each for each in program.criteria if each.phase == gate.phase.id), "This gate has none."
        )
    else:
        detail.show(visit, program.criterion(chosen))
