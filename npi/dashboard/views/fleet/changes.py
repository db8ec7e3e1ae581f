"""Swapping, editing and importing units."""

from collections.abc import Iterator

import streamlit as st

from npi.dashboard.actions import submit, widget_key
from npi.dashboard.components.inputs import filled_in, one_of, pairs
from npi.dashboard.components.list_imports import show_sheet_form
from npi.dashboard.context import PageContext
from npi.dashboard.errors import for_dashboard
from npi.dashboard.escaping import md
from npi.formats.units import UnitEdit
from npi.gating.selection.placement import Placement
from npi.model.diagnostics import Diagnostic, InputError, NotFound
from npi.model.evidence.hostlist import expand_hosts
from npi.model.fleet import IN_SERVICE, OUT_OF_SERVICE, Fleet
from npi.services.units.changes import UnitsOutcome, edit_units, import_units


def show_import(page: PageContext, fleet: Fleet) -> None:
    hint = "serial, and any of node, from, config, state, rack, slot and component versions"
    show_sheet_form(page, "units", hint, import_units, _done)
    if fleet:
        st.caption("Rows that the table already holds add nothing. Units that the sheet lacks stay.")


def show_forms(page: PageContext, fleet: Fleet) -> None:
    st.subheader("Swap or add a unit", anchor=False)
    with st.form(widget_key("swap"), enter_to_submit=False):
        with st.container(horizontal=True):
            node, serial = st.text_input("At node"), st.text_input("Serial of the new unit")
            config = st.text_input("Its config")
            versions = st.text_input("Its versions", placeholder="board=D, bmc=1.0")
        since, reason = _when_and_why(page, "swap")
        swapped = st.form_submit_button("Put it in", type="primary")
    if swapped and filled_in({"At node": node.strip(), "Serial of the new unit": serial.strip()}):

        def swap() -> UnitsOutcome:
            given = {"node": node, "config": config or None, "state": IN_SERVICE, "versions": pairs(versions)}
            edit = UnitEdit.model_validate({"serial": serial, "from": since, **given})
            return edit_units(page.context, page.program_id, [edit], reason)

        submit(swap, _report)
    if fleet:
        _show_edit(page, fleet)


def _show_edit(page: PageContext, fleet: Fleet) -> None:
    st.subheader("Change units", anchor=False)
    with st.form(widget_key("edit-units"), enter_to_submit=False):
        which = st.text_input("Serials, nodes or racks", placeholder="SN-017, t[01-18], r2")
        with st.container(horizontal=True):
            states = {"": "Unchanged"} | {each: each.capitalize() for each in (IN_SERVICE, *OUT_OF_SERVICE)}
            given = {"state": one_of("State", states, widget_key("unit-state"))}
            labels = {"node": "Move to node", "config": "Config", "rack": "Rack", "slot": "Slot"}
            given |= {name: st.text_input(label) for name, label in labels.items()}
            versions = st.text_input("Versions", placeholder="bmc=1.0")
        since, reason = _when_and_why(page, "edit")
        pressed = st.form_submit_button("Save the change", help="An empty field stays as it is.")
    if pressed and filled_in({"Serials, nodes or racks": which.strip()}):

        def change() -> UnitsOutcome:
            fields = {name: text for name, text in given.items() if text.strip()}
            shared = {"from": since, "versions": pairs(versions), **fields}
            edits = [UnitEdit.model_validate({"serial": each, **shared}) for each in _serials(fleet, which)]
            return edit_units(page.context, page.program_id, edits, reason)

        submit(change, _report)


def _when_and_why(page: PageContext, form: str) -> tuple[str | None, str]:
    with st.container(horizontal=True):
        label = f"When ({md(page.program.timezone)}); empty means now"
        since = st.datetime_input(label, None, key=widget_key(f"{form}-since"), width=340)
        return since.isoformat() if since else None, st.text_input("Reason", key=widget_key(f"{form}-reason"))


def _serials(fleet: Fleet, written: str) -> Iterator[str]:
    try:
        whole = fleet.find(written.strip())  # a serial may hold what a host list cannot
        names = [written.strip()] if whole else expand_hosts(written.replace(", ", ","))
    except ValueError as error:
        raise InputError(Diagnostic("bad-hostlist", str(error))) from None
    nodes = Placement.of(fleet).nodes
    for name in names:
        if serial := unit.serial if (unit := fleet.find(name)) else fleet.serial_at(nodes.hosts(name)[0]):
            yield serial
        elif in_rack := [each.serial for each in fleet.units.values() if each.rack == name]:
            yield from in_rack
        else:
            raise NotFound("unit, occupied node or rack", name, (*fleet.units, *fleet.stays))


def _done(outcome: UnitsOutcome) -> str:
    waits = (
        [f"It asks for {outcome.removal}. They count until {outcome.waiting[0]} agrees."]
        if outcome.request
        else []
    )
    return "\n".join([outcome.done, *waits])


def _report(outcome: UnitsOutcome) -> str:
    return "\n".join([_done(outcome), *(str(for_dashboard(each)) for each in outcome.diagnostics)])
