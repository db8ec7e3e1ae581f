"""A program's details, phases, axes, groups, builds and servers."""

from zoneinfo import available_timezones

import streamlit as st

from npi.dashboard.actions import widget_key
from npi.dashboard.components.inputs import (
    filled_in,
    id_from,
    names,
    one_of,
    pairs,
    pairs_text,
    phase_names,
    several_of,
)
from npi.dashboard.context import PageContext
from npi.dashboard.views.setup.lists import Column, Tree, as_opened, edit_list, save, settings
from npi.model.dates import date_of
from npi.services.imports.files import library

_SEPARATED = "Separated by commas"


def show_program(page: PageContext) -> None:
    program, (revision, was) = page.program, as_opened(page, widget_key("save-program"))
    zones = list(dict.fromkeys([program.timezone, *sorted(available_timezones())]))
    with st.form(widget_key("program"), enter_to_submit=False):
        with st.container(horizontal=True):
            name = st.text_input("Name", program.name, key=widget_key("name"))
            start = st.date_input("Start", date_of(program.start), key=widget_key("start"))
            supplier_ga = st.date_input("Supplier GA", program.supplier_ga, key=widget_key("supplier-ga"))
        with st.container(horizontal=True):
            usual = program.production_phase.id
            production = one_of("In production at the exit of", phase_names(program), widget_key("ga"), usual)
            zone = st.selectbox("Time zone", zones, key=widget_key("zone"))
            country = st.text_input(
                "Public holidays of",
                program.calendar.country or "",
                key=widget_key("country"),
                placeholder="US, TW or DE-BY",
            )
        with st.container(horizontal=True):
            tpms = st.text_input("TPMs", ", ".join(program.tpms), key=widget_key("tpms"), help=_SEPARATED)
            viewers = st.text_input(
                "Viewers", ", ".join(program.viewers), key=widget_key("viewers"), help=_SEPARATED
            )
            suppliers = st.text_input(
                "Suppliers",
                ", ".join(program.suppliers),
                key=widget_key("suppliers"),
                help=f"They see only their own deliveries. {_SEPARATED}",
            )
        weekly = st.checkbox(
            "Owners update weekly",
            bool(program.updates),
            key=widget_key("updates"),
            help="Work that falls due is taken as on plan for a week. "
            "Without this, dates slip each day until progress is recorded.",
        )
        pressed = st.form_submit_button("Save", type="primary", key=widget_key("save-program"))
    if pressed:
        calendar = {key: value for key, value in was.get("calendar", {}).items() if key != "country"}
        if country.strip():
            calendar["country"] = country.strip()
        typed = {
            "name": name,
            "start": was["start"] if str(start) == was["start"][:10] else str(start),
            "supplier_ga": supplier_ga and str(supplier_ga),
            "production_gate": was.get("production_gate") if production == usual else production,
            "timezone": None if zone == "UTC" else zone,
            "calendar": calendar,
            "tpms": names(tpms),
            "viewers": names(viewers),
            "suppliers": names(suppliers),
            "updates": "weekly" if weekly else None,
        }
        save(page, revision, _changed(was, typed))
    _show_phases(page)


def _changed(was: Tree, typed: Tree) -> Tree:
    return {key: value or None for key, value in typed.items() if (value or None) != was.get(key)}


def _show_phases(page: PageContext) -> None:
    st.subheader("Phases", anchor=False)
    columns = (
        Column("order", "Order", "number", "A new phase with 4.5 goes between the fourth and the fifth"),
        Column("id", "Id"),
        Column("name", "Name"),
        Column("signoff", "Asks for sign-off", "flag"),
        Column("deadline", "Deadline", "date", "Gives negative float; it never pins the forecast"),
    )
    phases = [
        each.model_dump(mode="json") | {"order": n} for n, each in enumerate(page.program.phases, start=1)
    ]
    edit_list(page, "phases", columns, phases, _in_order)


def _in_order(phases: list[Tree]) -> list[Tree]:
    ordered = sorted(phases, key=lambda phase: float(phase.get("order") or "inf"))
    return [phase | {"order": None} for phase in ordered]


def show_axes(page: PageContext) -> None:
    used = {axis.id for axis in page.program.axes}
    offered = {name: str(axis.get("name", name)) for name, axis in library().axes.items() if name not in used}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = several_of("From the library", offered, widget_key("axes"), width=420)
        pressed = st.button("Add", key=widget_key("add-axes"), disabled=not chosen)
    if pressed:
        save(page, page.snapshot.revision, {"axes": [*settings(page).get("axes", []), *chosen]})
    columns = (
        Column("id", "Id"),
        Column("name", "Name"),
        Column("owners", "Owners", "names", _SEPARATED),
        Column("in_production", "What “in production” means"),
    )
    edit_list(page, "axes", columns)


def show_groups(page: PageContext) -> None:
    with st.form(widget_key("group"), enter_to_submit=False):
        with st.container(horizontal=True):
            name = st.text_input("Name", placeholder="Ads")
            group_id = st.text_input("Id", placeholder="From the name").strip() or id_from(name)
            signers = st.text_input("Signers", placeholder="ads-lead", help=_SEPARATED)
            review = st.text_input("Review time", placeholder="5d")
        pressed = st.form_submit_button("Add the group")
    if pressed and filled_in({"Name": group_id, "Signers": signers.strip()}):
        added = {"id": group_id, "name": name, "signers": names(signers), "review": review or None}
        changes = {"product_groups": [*settings(page).get("product_groups", []), added]}
        save(page, page.snapshot.revision, changes)
    st.caption("A change of signers waits for one of the group's present signers, or for an administrator.")
    columns = (
        Column("id", "Id"),
        Column("name", "Name"),
        Column("signers", "Signers", "names", _SEPARATED),
        Column(
            "members",
            "Members",
            "names",
            "Who else counts as the group's own people when they run a workload",
        ),
        Column("workloads", "Workloads", "names", _SEPARATED),
        Column("stack", "Production stack"),
        Column("review", "Review time", hint="Such as 5d"),
    )
    edit_list(page, "product_groups", columns)


def show_fleet(page: PageContext) -> None:
    program, (revision, was) = page.program, as_opened(page, widget_key("save-fleet"))
    with st.form(widget_key("fleet"), enter_to_submit=False):
        with st.container(horizontal=True):
            nodes = st.text_input(
                "Roster, as a Slurm host list",
                program.nodes or "",
                key=widget_key("nodes"),
                placeholder="n[01-64]",
                help="The nodes that must report. Left empty, it is the units in service on the Fleet page.",
            )
            gpus = st.number_input(
                "GPUs per node",
                1,
                value=program.gpus_per_node,
                key=widget_key("gpus"),
                help="How many each node must show. Left empty, it is the most that the node has shown.",
                width=160,
            )
            build = st.text_input(
                "Build",
                pairs_text(program.build),
                key=widget_key("build"),
                placeholder="hardware=DVT1, firmware=1.2",
            )
        reason = st.text_input(
            "Why", help="Taking a failing or silent node off the roster needs a reason and a second person."
        )
        pressed = st.form_submit_button("Save", type="primary", key=widget_key("save-fleet"))
    if pressed:
        typed = {"nodes": nodes.strip(), "gpus_per_node": gpus, "build": pairs(build)}
        save(page, revision, _changed(was, typed), reason)
    builds, servers = st.columns(2, gap="large")
    with builds:
        st.subheader("Build changes", anchor=False)
        edit_list(
            page,
            "builds",
            (Column("from", "From", "date"), Column("components", "What changes", "pairs", "firmware=1.3")),
        )
    with servers:
        st.subheader("Server deliveries", anchor=False)
        columns = (
            Column("from", "From", "date"),
            Column("count", "Total from that day"),
            Column("pool", "Pool"),
        )
        edit_list(page, "servers", columns)
