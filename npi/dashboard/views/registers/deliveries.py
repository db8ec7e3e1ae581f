"""The Deliveries tab: each part against its need-by date, each build's parts, and the forms."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import replace

import streamlit as st

from npi.dashboard import query_params
from npi.dashboard.actions import submit, widget_key
from npi.dashboard.components.deliveries import promise_form, state_chip
from npi.dashboard.components.inputs import filled_in
from npi.dashboard.components.layout import chip, link, noted, table, truncation_note
from npi.dashboard.components.list_imports import show_sheet_import
from npi.dashboard.context import PageContext
from npi.dashboard.errors import for_dashboard
from npi.dashboard.escaping import md
from npi.formats.input_file import InputFile
from npi.formats.plans.names import slug
from npi.formats.plans.table.cells import guarded
from npi.formats.registers.deliveries import delivery_rows
from npi.model.base import unused_id
from npi.model.formatting import truncated_list
from npi.readiness.deliveries import Delivery, Parts
from npi.reports.text.deliveries import build_words, day_words, earlier_words, quantity_words
from npi.services.auth.permissions import tpms_and_owners
from npi.services.deliveries.imports import import_deliveries
from npi.services.deliveries.updates import receive
from npi.services.deliveries.views import list_deliveries
from npi.services.registers.sheets import SheetOutcome

_ROWS_ON_A_PAGE, _MAX_BUILDS = 40, 40


def show(page: PageContext) -> None:
    with st.container(horizontal=True):
        wanted = query_params.text("Search", "search", "Part or supplier", width=260).casefold()
        day = query_params.day("As of", "as-of", page.today)
    parts = list_deliveries(page.context, page.program_id, None if day == page.today else day)
    rows = [row for row in parts.deliveries if wanted in f"{row.id} {row.name} {row.supplier}".casefold()]
    if chosen := next((row for row in parts.deliveries if row.id == st.query_params.get("delivery")), None):
        _show_delivery(page, chosen, editable=day == page.today)
    table(
        ("State", "Part", "In hand", "Promised", "Need by", "Margin (days)", "Needed by"),
        (_cells(page, row) for row in rows[query_params.window(len(rows), _ROWS_ON_A_PAGE)]),
        "No delivery matches." if parts.deliveries else "There are no deliveries.",
    )
    _show_builds(parts)
    if parts.deliveries:
        name, tasks = f"{page.program_id}-deliveries.csv", page.program.tasks
        st.download_button("Download the sheet", lambda: _csv(delivery_rows(tasks)), name, on_click="ignore")
    if page.user in tpms_and_owners(page.program) and day == page.today:
        with st.expander("Add a delivery"):
            _show_add(page)
        hint = "part, and any of supplier, quantity, promised or ETA, received and needed by"
        show_sheet_import(page, "deliveries", hint, import_deliveries, expanded=not parts.deliveries)


def _cells(page: PageContext, row: Delivery) -> tuple[object, ...]:
    schedule = page.assessment.schedule
    url = page.url("bugs-and-risks", view="deliveries", delivery=row.id)
    earlier = f"before: {earlier_words(row)}" if row.earlier_promises else ""
    return (
        noted(state_chip(row), day_words(row.arrived)),
        noted(link(row.name, url), row.supplier),
        quantity_words(row),
        noted(day_words(row.promised), earlier),
        row.need_by,
        row.margin_days,
        truncated_list([schedule.task(n).title if n in schedule.network.index else n for n in row.needed_by]),
    )


def _show_builds(parts: Parts) -> None:
    if not (builds := sorted(parts.builds, key=lambda build: build.all_in_hand)[:_MAX_BUILDS]):
        return
    st.subheader("Work that needs parts", anchor=False)
    rows = (
        (
            chip("met", "✔ In hand") if each.all_in_hand else chip("pending", "○ Waiting"),
            each.name,
            each.start,
            words,
        )
        for each, words in zip(builds, build_words(parts, builds), strict=True)
    )
    table(("", "Work", "Starts", "Parts"), rows)
    truncation_note(_MAX_BUILDS, len(parts.builds), "`npi deliveries list` has all.")


def _show_delivery(page: PageContext, row: Delivery, editable: bool) -> None:
    with st.container(border=True):
        st.subheader(md(row.name), anchor=False)
        table(
            ("Promised for", "By", "When", "Why"),
            (
                (each.promised, each.by, page.when(each.time), each.sentence)
                for each in reversed(row.promises)
            ),
            "Nobody has promised a date.",
        )
        if row.arrivals:
            arrivals = (
                (each.day, "All" if each.complete else each.received, each.by, each.sentence)
                for each in reversed(row.arrivals)
            )
            table(("On", "In hand", "Recorded by", "Note"), arrivals)
        if editable and page.user in (row.owner, *tpms_and_owners(page.program)):
            if row.state != "arrived":
                promise_form(page.context, page.program_id, row)
            _show_arrival(page, row)


def _show_arrival(page: PageContext, row: Delivery) -> None:
    key, total = f"arrival-{row.id}", None
    with st.form(widget_key(key), border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        day = st.date_input("Arrived on", row.arrived or page.today, key=widget_key(f"{key}-day"), width=150)
        if row.quantity:
            label = f"In hand by now, of {row.quantity:,}"
            total = st.number_input(label, 0, value=row.quantity, key=widget_key(f"{key}-total"), width=200)
        note = st.text_input("Note", key=widget_key(f"{key}-note"), width=260)
        pressed = st.form_submit_button("Record the arrival")
    if pressed:
        submit(lambda: receive(page.context, page.program_id, row.id, total, day, note), str)


def _show_add(page: PageContext) -> None:
    with st.form(widget_key("add-delivery"), border=False, enter_to_submit=False):
        with st.container(horizontal=True):
            part, supplier = st.text_input("Part"), st.text_input("Supplier")
            quantity = st.number_input("Quantity", 1, value=None)
        with st.container(horizontal=True):
            promised = st.date_input("Promised for", None)
            needed_by = st.text_input("Needed by", placeholder="A task or a phase")
        pressed = st.form_submit_button("Add it", type="primary")
    if pressed and filled_in({"Part": part.strip()}):
        # As a sheet of one row, so that names are matched and checked as in an import.
        new_id = unused_id(slug(part), {task.id for task in page.program.tasks})
        header = ("ID", "Part", "Supplier", "Quantity", "Promised", "Needed by")
        row = (new_id, part, supplier, quantity, promised, needed_by)
        source = InputFile.of_bytes("The form", _csv([header, row]))
        submit(lambda: _without_notes(import_deliveries(page.context, page.program_id, source)), _report)


def _without_notes(outcome: SheetOutcome) -> SheetOutcome:
    return replace(
        outcome, diagnostics=tuple(each for each in outcome.diagnostics if each.severity != "note")
    )


def _report(outcome: SheetOutcome) -> str:
    return "\n".join(
        [outcome.sentence("Deliveries"), *(str(for_dashboard(each)) for each in outcome.diagnostics)]
    )


def _csv(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(
        [guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue().encode("utf-8-sig")
