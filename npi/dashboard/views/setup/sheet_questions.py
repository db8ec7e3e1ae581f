"""Shows a sheet as npi reads it, and lets the user point at its header, its columns and the rows to skip."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from npi.dashboard.components.inputs import date_order_input, one_of, several_of
from npi.dashboard.errors import for_dashboard
from npi.dashboard.escaping import md
from npi.formats.plans.table.fields import FIELDS
from npi.formats.table_layout import Layout
from npi.formats.tabular.table import MAX_TITLE_ROWS
from npi.formats.validation import validated
from npi.model.formatting import format_date, pluralize
from npi.services.imports.sheet_views import MAX_ROWS_SHOWN, SheetRow, SheetView

Look = Callable[[Layout], SheetView]
Key = Callable[[str], str]

_MAIN_FIELDS = ("name", "id", "start", "finish", "duration", "predecessors")
_NOT_CHOSEN = ("settings", "issue_id", "forecast_start", "forecast_finish")
_UNITS = {"": "Work it out", "1h": "An hour", "4h": "Four hours", "1d": "A working day"}
_UNITS |= {"1ed": "A calendar day", "1w": "A week", "1mo": "A month"}
_ROW_COLOURS = {
    "Header": "font-weight: bold; background-color: rgba(70, 130, 220, 0.18)",
    "Fault": "background-color: rgba(220, 60, 60, 0.16)",
} | dict.fromkeys(("Title", "Left out", "Skipped", "Cancelled"), "color: #8a8f98")


def ask(first: SheetView, look: Look, key: Key) -> Layout | None:
    """The user's answers, or None while a question is open. `first` is the reading with no new answers."""
    question = st.container()
    with st.expander("The sheet, as npi reads it", expanded=True):
        with st.container(horizontal=True):
            view = _choose_sheet(first, look, key)
            of_sheet = _within(key, view.sheets[:1])
            view = _choose_header(view, look, of_sheet)
            answers = view.layout.model_dump() | _choose_units(view.layout, of_sheet)
        of_header = _within(of_sheet, view.header_line)
        answers["columns"] = _choose_columns(view, of_header)
        answers["skip_rows"] = _choose_skipped(view, of_header("skip"))
        layout = validated(Layout, answers)
        view = view if layout == view.layout else look(layout)
        _show_rows(view, of_header("rows"), of_sheet("header"), of_header("skip"))
    for found in map(for_dashboard, view.questions):
        place = f"Row {found.line}: " if found.line else ""
        question.warning(md(f"{place}{found.message.rstrip('.')}. {found.remedy}"), icon=":material/help:")
    return None if view.questions else layout


def _within(key: Key, choice: object) -> Key:
    """Another sheet or header has other columns and rows, so the choices among them begin again."""
    return lambda name: key(f"{choice}-{name}")


def _choose_sheet(view: SheetView, look: Look, key: Key) -> SheetView:
    if len(view.sheets) < 2:
        return view
    chosen = one_of("Sheet", {name: name for name in view.sheets}, key("sheet"), width=220)
    return view if chosen == view.sheets[0] else look(Layout(sheet=chosen))


def _choose_header(view: SheetView, look: Look, key: Key) -> SheetView:
    rows = {str(row.line): _label(row) for row in view.rows if row.line <= MAX_TITLE_ROWS + 1}
    if str(view.header_line) not in rows:
        rows = {str(view.header_line): "No header"} | rows
    chosen = _kept(one_of, "Header", rows, key("header"), str(view.header_line), width=340)
    if chosen == str(view.header_line):
        return view
    return look(Layout(sheet=next(iter(view.sheets), None), header_row=chosen))


def _choose_units(layout: Layout, key: Key) -> dict[str, str | None]:
    unit = str(layout.unit or "")
    units = _UNITS if unit in _UNITS else _UNITS | {unit: unit}
    hint = "For a column of points, hours or weeks. You can also type a length, such as 0.75d."
    chosen = st.selectbox(
        "A duration of 1 is",
        list(units),
        list(units).index(unit),
        lambda value: units.get(value, value),
        key("unit"),
        help=hint,
        accept_new_options=True,
        width=190,
    )
    order = date_order_input(key("date_order"), layout.date_order, width=190)
    return {"unit": chosen or None, "date_order": order}


def _choose_columns(view: SheetView, key: Key) -> dict[str, str]:
    """The earlier answers, and the fields whose column now differs from the one that was matched."""
    columns = dict(view.layout.columns)

    def choose(field: str) -> None:
        matched = view.mapping.get(field, "")
        options = {"": "Not in the file"} | {name: name for name in (*view.headers, matched) if name}
        label = field.replace("_", " ").capitalize()
        if (chosen := one_of(label, options, key(f"column-{field}"), matched, width=170)) != matched:
            columns[field] = chosen

    with st.container(horizontal=True, vertical_alignment="bottom"):
        for field in _MAIN_FIELDS:
            choose(field)
        with st.popover("More columns"), st.container(horizontal=True):
            for field in (each for each in FIELDS if each not in (*_MAIN_FIELDS, *_NOT_CHOSEN)):
                choose(field)
    return columns


def _choose_skipped(view: SheetView, key: str) -> list[str]:
    rows = {str(row.line): _label(row) for row in view.rows if row.line > view.header_line}
    skipped = [str(row.line) for row in view.rows if row.role == "Skipped"]
    st.session_state.setdefault(key, skipped)
    # A change of columns may show a fault in a row further down than those listed.
    rows |= {line: f"Row {line}" for line in st.session_state[key] if line not in rows}
    chosen = several_of("Rows to skip", rows, key, placeholder="None")
    return list(view.layout.skip_rows) if set(chosen) == set(skipped) else chosen


def _kept(
    widget: Callable[..., str], label: str, options: dict[str, str], key: str, preset: str, **look: Any
) -> str:
    """A button may set it, which Streamlit allows only for a widget that has no preset of its own."""
    st.session_state.setdefault(key, preset)
    return widget(label, options, key, **look)


def _label(row: SheetRow) -> str:
    return f"{row.line}: {', '.join(' '.join(cell.split())[:24] for cell in row.cells if cell.strip())[:60]}"


def _show_rows(view: SheetView, key: str, header_key: str, skip_key: str) -> None:
    width = len(view.rows[0].cells)
    titles = [
        f"{n}. {name}" if name != f"column {n}" else str(n) for n, name in enumerate(view.headers[:width], 1)
    ]
    frame = pd.DataFrame(
        [(row.line, row.role, *_dates(row), *row.cells, row.fault) for row in view.rows],
        columns=["Row", "Read as", "Starts", "Finishes", *titles, "Fault"],
    )
    faulty = [row.line for row in view.rows if row.fault]
    styled = (frame if faulty else frame.drop(columns="Fault")).style.apply(
        lambda row: [_ROW_COLOURS.get(row["Read as"], "")] * len(row), axis=1
    )
    picked = st.dataframe(styled, hide_index=True, key=key, on_select="rerun", selection_mode="multi-row")
    lines = [view.rows[n].line for n in picked["selection"]["rows"] if n < len(view.rows)]

    def skip(more: list[int]) -> None:
        below = (str(line) for line in more if line > view.header_line)
        st.session_state[skip_key] = list(dict.fromkeys((*st.session_state[skip_key], *below)))

    with st.container(horizontal=True, vertical_alignment="center"):
        could_head = len(lines) == 1 and lines[0] <= MAX_TITLE_ROWS + 1
        header = {header_key: str(lines[0])} if could_head else {}
        st.button(
            "This row is the header",
            disabled=not could_head,
            on_click=st.session_state.update,
            args=(header,),
        )
        st.button("Skip the ticked rows", disabled=not lines, on_click=skip, args=(lines,))
        if faulty:
            st.button(f"Skip the {pluralize(len(faulty), 'row')} with a fault", on_click=skip, args=(faulty,))
        if len(view.rows) >= MAX_ROWS_SHOWN:
            st.caption(f"This shows its first {MAX_ROWS_SHOWN} rows, and later ones that have a fault.")


def _dates(row: SheetRow) -> tuple[str, str]:
    return (format_date(row.start), format_date(row.finish)) if row.start and row.finish else ("", "")
