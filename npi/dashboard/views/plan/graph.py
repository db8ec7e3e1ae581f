"""Mounts the graph of `static/graph/`, which asks npi/api/editor for its boxes."""

import streamlit as st

from npi.dashboard.context import PageContext
from npi.dashboard.theme import BAD, CAUTION, MUTED, PLAIN, STATE_COLOURS
from npi.dashboard.views.plan.editor import STATIC, loader, viewer

_ADDRESS = ("gate", "node")
_KEY = "plan-graph"
_STYLE = "".join((STATIC / name).read_text(encoding="utf-8") for name in ("editor.css", "graph/graph.css"))
_COLOURS = STATE_COLOURS | {"bug": BAD, "overdue": CAUTION, "done": PLAIN, "other": MUTED}


def show(page: PageContext) -> None:
    data = {
        "config": viewer(page) | {"colours": _COLOURS},
        "address": {key: st.query_params[key] for key in _ADDRESS if key in st.query_params},
        "version": "".join(page.snapshot.versions[key] for key in ("ledger", "schedule", "evidence")),
    }
    script = loader("graph/mount.js")
    mount = st.components.v2.component("npi_plan_graph", js=script, css=_STYLE, isolate_styles=False)
    mount(key=_KEY, data=data, on_address_change=_write_address)


def _write_address() -> None:
    address = st.session_state[_KEY].get("address") or {}
    kept = {key: value for key, value in st.query_params.items() if key not in _ADDRESS}
    st.query_params.from_dict(kept | {key: str(address[key]) for key in _ADDRESS if address.get(key)})
