"""Runs a page's write actions once each, and shows their success or error."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from threading import Lock
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from npi.dashboard.components.layout import alert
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
    report: Callable[[], tuple[str, str]] | None = None
    acting: Lock = field(default_factory=Lock)


def _saves() -> _Saves:
    saves: _Saves = st.session_state.setdefault("saves", _Saves())
    return saves


def begin_run() -> tuple[str, str]:
    """Fixes this run's widget keys. Returns the last action's success message and warning, if any."""
    saves = _saves()
    with saves.acting:
        count, report, saves.report = saves.count, saves.report, None
    st.session_state.update({"saves-drawn": count, "has-inputs": False})
    return report() if report else ("", "")


def action_button(label: str, key: str | None = None, **options: Any) -> bool:
    """A button that someone else's change may take away or disable. Without `key`, it submits its form.

    Streamlit drops a click on a button that the next run does not offer. `show_lost_click` reports it.
    """
    click = {"lost-click": (label, st.session_state["saves-drawn"])}
    draw = partial(st.button, key=key) if key else st.form_submit_button
    pressed = draw(md(label), on_click=lambda: st.session_state.update(click), **options)
    if pressed := pressed and not options.get("disabled"):
        st.session_state.pop("lost-click", None)
    return pressed


def show_lost_click() -> None:
    """Call it once the page is drawn. The second click of a double click is no refusal."""
    label, drawn = st.session_state.pop("lost-click", ("", None))
    if drawn == st.session_state["saves-drawn"]:
        changed = "The program changed after this page was drawn. The page now shows how it stands."
        alert(st.error, f"“{label}” was refused, and nothing was recorded. {changed}")


def submit(
    action: Callable[[], _Outcome], done: str | Callable[[_Outcome], str], warning: Callable[[], str] = str
) -> None:
    """Runs the action and reruns the page. On an error, it shows the error and keeps what was typed.

    Give its button a `widget_key`, or put it in a form that has one, so that a double click acts once.
    """
    saves, drawn = _saves(), st.session_state["saves-drawn"]
    try:
        with saves.acting:
            if saves.count == drawn:
                outcome = action()
                saves.count += 1
                saves.report = lambda: (done if isinstance(done, str) else done(outcome), warning())
    except NpiError as error:
        alert(st.error, _shortened(error))
    else:
        st.rerun()


def record(page: PageContext, action: Callable[[], Entry], warning: Callable[[], str] = str) -> None:
    """Submits an action that adds a ledger entry, and describes that entry as its success message."""
    submit(action, lambda entry: describe(entry, page.program, plain=True), warning)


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
    st.error(md(_shortened(error)))


def _shortened(error: NpiError) -> str:
    return first_lines(error_text(error).splitlines(), _MAX_ERROR_LINES)


def show_notice(notice: str, warning: str) -> DeltaGenerator:
    """Returns its slot."""
    # The slot is always there, so that the inputs below it keep their place and their state.
    slot = st.empty()
    if notice:
        with slot.container():
            alert(st.success, notice)
            if warning:
                st.warning(md(warning))
    return slot
