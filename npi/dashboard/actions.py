"""Doing something from a page, and saying how it went."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from npi.dashboard.text import md
from npi.dashboard.visit import Visit
from npi.gating.sentences import describe
from npi.model.acts import Entry
from npi.model.diagnostics import NpiError
from npi.services.revisions import Revision

_Outcome = TypeVar("_Outcome")
_MOST_ERROR_LINES = 30


def attempt(action: Callable[[], _Outcome], done: str | Callable[[_Outcome], str]) -> None:
    """A refusal leaves the page, and what was typed into it, as it is."""
    try:
        outcome = action()
    except NpiError as error:
        show_error(error)
        return
    st.session_state["notice"] = done if isinstance(done, str) else done(outcome)
    start_afresh()
    st.rerun()


def record(visit: Visit, action: Callable[[], Entry]) -> None:
    """Attempts something that ends in a ledger entry, and reads that entry back."""
    attempt(action, lambda entry: describe(entry, visit.program))


def start_afresh() -> None:
    st.session_state["saves"] = st.session_state.get("saves", 0) + 1


def fresh(name: str) -> str:
    """A key for an input that should empty after each success, and differ between programs."""
    return f"{name}-{st.query_params.get('program')}-{st.session_state.get('saves', 0)}"


def as_first_shown(name: str, value: _Outcome, untouched: bool) -> _Outcome:
    """Holds on to what an input was drawn from while it has edits, since they refer to that."""
    key = fresh(f"shown-{name}")
    if untouched or key not in st.session_state:
        st.session_state[key] = value
    held: _Outcome = st.session_state[key]
    return held


def saved(revision: Revision) -> str:
    if revision.waiting:
        return "Proposed, and waiting for confirmation: " + " ".join(revision.waiting)
    return f"Saved as revision {revision.number}." if revision.changed else "Nothing had changed."


def show_error(error: NpiError) -> None:
    lines = str(error).splitlines()
    rest = [f"… and {len(lines) - _MOST_ERROR_LINES:,} more."] * (len(lines) > _MOST_ERROR_LINES)
    st.error(md("\n".join(lines[:_MOST_ERROR_LINES] + rest)))


def show_notice() -> None:
    # The slot is always there, so that the inputs below it keep their place and their state.
    slot = st.empty()
    if notice := st.session_state.pop("notice", None):
        slot.success(md(notice))
