"""The Criteria page: verdicts, their nodes and raw records, uploads and sources."""

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.components.criteria_table import criteria_table
from npi.dashboard.components.layout import next_step
from npi.dashboard.context import PageContext
from npi.dashboard.views.criteria import detail, results, sources, waivers


def show(page: PageContext) -> None:
    query_params.tabs(
        page,
        {
            "Verdicts": _show_verdicts,
            "Upload results": results.show_upload,
            "Batches": results.show_batches,
            "Sources": sources.show,
            "Waivers": waivers.show_all,
        },
    )


def _show_verdicts(page: PageContext) -> None:
    program = page.program
    if not program.criteria:
        next_step("Nothing judges this program yet.", "Add criteria.", page.url("set-up", view="criteria"))
        return
    with st.container(horizontal=True):
        titles = {each.id: f"{program.phase(each.phase).name} · {each.title}" for each in program.criteria}
        chosen = query_params.select(
            "Criterion", "criterion", {"": "All of a gate's criteria"} | titles, width=440
        )
        gate = None if chosen else query_params.gate(page)
    if gate:
        criteria_table(
            page, (each for each in program.criteria if each.phase == gate.phase.id), "This gate has none."
        )
    else:
        detail.show(page, program.criterion(chosen))
