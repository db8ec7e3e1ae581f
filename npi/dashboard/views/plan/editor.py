"""Mounts the editor of `static/`. It then talks to npi/api/editor, so an edit reruns no page."""

from pathlib import Path

import streamlit as st

from npi.dashboard.components.inputs import axis_names, group_names, phase_names
from npi.dashboard.components.layout import next_step
from npi.dashboard.context import PageContext
from npi.services.plans.task_edits import OWNERS_FIELDS

STATIC = Path(__file__).with_name("static")
_ADDRESS = ("show", "search", "phase", "axis", "order", "columns", "gate", "task")
_DEFAULTS = {"show": "open", "order": "outline", "columns": "plan"}
_KEY = "plan-editor"
_STYLE = "".join(file.read_text(encoding="utf-8") for file in sorted(STATIC.glob("*.css")))


def show(page: PageContext) -> None:
    program, user = page.program, page.user
    if not program.tasks:
        sentence = "No tasks are saved yet." + (
            " Type them below, paste them from a spreadsheet, or" if page.is_tpm else ""
        )
        next_step(
            sentence, "import a plan." if page.is_tpm else "Import a plan.", page.url("set-up", view="import")
        )
    config = viewer(page) | {
        "isTpm": page.is_tpm,
        "ownAxes": [axis.id for axis in program.axes if user in axis.owners],
        "ownsTasks": not page.is_tpm and user in _owners(page),
        "ownersFields": sorted(OWNERS_FIELDS),
        "minutesPerDay": program.minutes_per_day,
        "phases": phase_names(program),
        "axes": axis_names(program),
        "groups": group_names(program),
    }
    data = {
        "config": config,
        "address": {key: st.query_params[key] for key in _ADDRESS if key in st.query_params},
        "version": page.snapshot.versions["ledger"] + page.snapshot.versions["schedule"],
    }
    mount = st.components.v2.component(
        "npi_plan_editor", js=loader("mount.js"), css=_STYLE, isolate_styles=False
    )
    mount(key=_KEY, data=data, on_address_change=lambda: _write_address(page.is_tpm))


def viewer(page: PageContext) -> dict[str, object]:
    persona = page.user if page.context.caller.via == "demo" else None
    return {"program": page.program_id, "user": page.user, "persona": persona}


def loader(script: str) -> str:
    """A component's code is one text, so this imports the real modules from the server."""
    return f"""
    export default async (component) => {{
      const {{ default: mount }} = await import(new URL("/plan-editor/static/{script}", location.href));
      mount(component);
    }};
    """


def _owners(page: PageContext) -> set[str | None]:
    return page.cached(
        "task owners", lambda: {task.owner for task in page.program.tasks}, depends_on="ledger"
    )


def _write_address(is_tpm: bool) -> None:
    """Defaults are left out only for a TPM, since others' editors open on their own tasks."""
    address = st.session_state[_KEY].get("address") or {}
    stated = {key: str(address[key]) for key in _ADDRESS if key in address}
    kept = {key: value for key, value in st.query_params.items() if key not in _ADDRESS}
    defaults = _DEFAULTS if is_tpm else {}
    st.query_params.from_dict(kept | {key: each for key, each in stated.items() if defaults.get(key) != each})
