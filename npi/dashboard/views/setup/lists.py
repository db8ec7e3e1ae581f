"""Editing one of a program's lists as a table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd
import streamlit as st

from npi.dashboard.actions import as_first_shown, saved, submit, widget_key
from npi.dashboard.components.inputs import names, pairs, pairs_text
from npi.dashboard.context import PageContext
from npi.services.plans.program_edits import edit_program, settings_of

Tree = dict[str, Any]


def _day_of(moment: str) -> str:
    """The table returns a day as an ISO 8601 date or time."""
    return moment[:10]


_PARSERS: dict[str, Callable[[str], Any]] = {"names": names, "pairs": pairs, "date": _day_of}
_DTYPES = {"date": "datetime64[s]", "flag": "bool", "number": "float"}


@dataclass(frozen=True)
class Column:
    key: str
    title: str
    kind: Literal["text", "names", "pairs", "date", "flag", "number"] = "text"
    hint: str | None = None

    def cell(self, value: Any) -> Any:
        if self.kind == "names":
            return ", ".join(value or ())
        if self.kind == "pairs":
            return pairs_text(value or {})
        if self.kind == "flag":
            return bool(value)
        return value if value is None or self.kind == "number" else str(value)

    def value(self, cell: Any) -> Any:
        if self.kind == "flag":
            return bool(cell)
        if cell is None or not str(cell).strip():
            return None
        return _PARSERS.get(self.kind, str)(str(cell).strip())

    def config(self) -> Any:
        if self.kind == "date":
            return st.column_config.DateColumn(self.title, format="D MMM YYYY", help=self.hint)
        return st.column_config.Column(self.title, help=self.hint)


def settings(page: PageContext) -> Tree:
    return page.cached("settings", lambda: settings_of(page.program), depends_on=("schedule", "decisions"))


def save(page: PageContext, revision: int, changes: Mapping[str, Any], reason: str = "") -> None:
    submit(lambda: edit_program(page.context, page.program_id, revision, changes, reason), saved)


def as_opened(page: PageContext, button: str) -> tuple[int, Tree]:
    """The revision and settings that filled the form whose button has that key, while it stays open."""
    return as_first_shown(
        button, (page.snapshot.revision, settings(page)), untouched=button not in st.session_state
    )


def edit_list(
    page: PageContext,
    key: str,
    columns: Sequence[Column],
    items: Sequence[Tree] | None = None,
    arrange: Callable[[list[Tree]], list[Tree]] = list,
) -> None:
    editor = widget_key(f"list-{key}")
    touched = any(st.session_state.get(editor, {}).values())
    current = settings(page).get(key, []) if items is None else items
    revision, shown = as_first_shown(f"list-{key}", (page.snapshot.revision, current), not touched)
    frame = pd.DataFrame([{each.key: each.cell(item.get(each.key)) for each in columns} for item in shown])
    types = {each.key: _DTYPES.get(each.kind, "string") for each in columns}
    frame = frame.reindex(columns=list(types)).astype(types)
    config = {each.key: each.config() for each in columns}
    st.data_editor(
        frame, key=editor, num_rows="dynamic", hide_index=True, column_config=config, placeholder=""
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        reason = st.text_input("Reason (optional)", key=widget_key(f"reason-{key}"), width=340)
        pressed = st.button("Save", key=widget_key(f"save-{key}"), type="primary", disabled=not touched)
    if pressed:
        edited = arrange(_edited(shown, st.session_state[editor], columns))
        save(page, revision, {key: edited or None}, reason)


def _edited(items: Sequence[Tree], changes: Mapping[str, Any], columns: Sequence[Column]) -> list[Tree]:
    """Keys that the table does not show are kept."""

    def values(cells: Mapping[str, Any]) -> Tree:
        return {each.key: each.value(cells[each.key]) for each in columns if each.key in cells}

    kept = [
        item | values(changes["edited_rows"].get(row, {}))
        for row, item in enumerate(items)
        if row not in changes["deleted_rows"]
    ]
    return kept + [added for cells in changes["added_rows"] if any((added := values(cells)).values())]
