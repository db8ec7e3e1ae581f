"""The view of Plan that each address of the former pages Schedule and Update opens."""

from collections.abc import Mapping

import streamlit as st

_KEPT = ("program", "as", "gate", "task", "search", "phase", "axis", "show")
_VIEWS = {
    "by-axis-and-phase": {"order": "phase", "show": "open"},
    "search": {"order": "start", "show": "all"},
    "add-or-edit-a-task": {},
    "not-updated": {"view": "not-updated"},
    "undo": {"view": "history"},
}
_FIRST_VIEWS = {"schedule": {"show": "critical"}, "update": {"columns": "progress", "show": "due"}}
OLD_PATHS = tuple(_FIRST_VIEWS)


def forwarding_page(path: str, plan: st.Page) -> st.Page:
    def forward() -> None:
        st.switch_page(plan, query_params=plan_address(path, st.query_params))

    return st.Page(forward, title="Plan", url_path=path, visibility="hidden")


def plan_address(path: str, old: Mapping[str, str]) -> dict[str, str]:
    first = {} if "task" in old else _FIRST_VIEWS[path]
    address = _VIEWS.get(old.get("view", ""), first) | {key: old[key] for key in _KEPT if key in old}
    if phase := address.pop("phase", ""):  # a phase was shown with its finished work, and so were all, as *
        address |= {"show": "all"} | ({} if phase == "*" else {"phase": phase})
    return {key: value for key, value in address.items() if value or key == "gate"}
