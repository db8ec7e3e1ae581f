"""Runs a page's write actions once each, and shows their success or error."""

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock
from typing import TypeVar

import streamlit as st

from npi.dashboard.context import PageContext
from npi.dashboard.errors import error_text
from npi.dashboard.escaping import first_lines, md
from npi.gating.ledger_text import describe
from npi.model.diagnostics import NpiError
from npi.model.ledger.events import Entry
from npi.services.plans.revisions import Revision

_Outcome = TypeVar("_Outcome")
_MAX_ERROR_LINES = 30


@dataclass
class _Saves:
    """Counts a session's successful actions.

    A second click starts a second run, and stops the first at its next use of `st`, even of the session's
    state. So a success is noted here, where nothing can come between it and the action.
    """

    count: int = 0
    report: Callable[[], str] | None = None
    acting: Lock = field(default_factory=Lock)


def _saves() -> _Saves:
    saves: _Saves = st.session_state.setdefault("saves", _Saves())
    return saves


def begin_run() -> str:
    """Fixes this run's widget keys. Returns the last action's success message, if any."""
    saves = _saves()
    with saves.acting:
        count, report, saves.report = saves.count, saves.report, None
    st.session_state.update({"saves-drawn": count, "has-inputs": False})
    return report() if report else ""


def submit(action: Callable[[], _Outcome], done: str | Callable[[_Outcome], str]) -> None:
    """Runs the action and reruns the page. On an error, it shows the error and keeps what was typed.

    Give its button a `widget_key`, or put it in a form that has one, so that a double click acts once.
    """
    saves, drawn = _saves(), st.session_state["saves-drawn"]
    try:
        with saves.acting:
            if saves.count == drawn:
                outcome = action()
                saves.count += 1
                saves.report = lambda: done if isinstance(done, str) else done(outcome)
    except NpiError as error:
        show_error(error)
    else:
        st.rerun()


def record(page: PageContext, action: Callable[[], Entry]) -> None:
    """Submits an action that adds a ledger entry, and describes that entry as its success message."""
    submit(action, lambda entry: describe(entry, page.program))


def reset_widgets() -> None:
    _saves().count += 1


def widget_key(name: str) -> str:
    """A key for an input that should empty after each success, and differ between programs."""
    st.session_state["has-inputs"] = True
    return f"{name}-{st.query_params.get('program')}-{st.session_state['saves-drawn']}"


def has_inputs() -> bool:
    """Whether this run has drawn a form, or a button that changes something."""
    return bool(st.session_state["has-inputs"])


def as_first_shown(name: str, value: _Outcome, untouched: bool) -> _Outcome:
    """While an input has unsaved edits, returns the value that it was first drawn from."""
    key = widget_key(f"shown-{name}")
    if untouched or key not in st.session_state:
        st.session_state[key] = value
    held: _Outcome = st.session_state[key]
    return held


def saved(revision: Revision) -> str:
    if revision.waiting:
        return "Proposed, and waiting for confirmation: " + " ".join(revision.waiting)
    return f"Saved as revision {revision.number}." if revision.changed else "Nothing had changed."


def show_error(error: NpiError) -> None:
    lines = error_text(error).splitlines()
    st.error(md(first_lines(lines, _MAX_ERROR_LINES)))


def show_notice(notice: str) -> None:
    # The slot is always there, so that the inputs below it keep their place and their state.
    slot = st.empty()
    if notice:
        slot.success(md(notice))
