"""Controls that keep their value in the URL's query string, so that every view can be linked to."""

from collections.abc import Callable, Mapping
from datetime import date
from math import ceil

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from npi.dashboard.components.inputs import Options, distinct, phase_names
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.gating.gates.gates import Gate
from npi.model.dates import date_of, parse_moment

_DEPENDENT = {"criterion": ("node",), "gate": ("by",), "task": ("unlink",), "pool": ("count",)}
"""The parameters that belong to one value of another, and are cleared with it. Any change clears `page`."""


def select(
    label: str,
    parameter: str,
    options: Options,
    default: str | None = None,
    width: int = 220,
) -> str:
    """The default is the first."""
    key, changed = _bound(parameter, _value(label, parameter, options, default))
    return str(
        st.selectbox(
            label,
            list(options),
            format_func=distinct(options).__getitem__,
            key=key,
            on_change=changed,
            width=width,
        )
    )


def select_program(titles: Options, chosen: str) -> None:
    key = "address-program"
    st.session_state[key] = chosen

    def changed() -> None:
        # The rest of the address names things in the program that is being left.
        kept = {name: st.query_params[name] for name in ("view", "as") if name in st.query_params}
        st.query_params.from_dict({"program": st.session_state[key]} | kept)

    st.selectbox(
        "Program", list(titles), format_func=distinct(titles).__getitem__, key=key, on_change=changed
    )


def switch(label: str, parameter: str, options: Options, default: str | None = None) -> str:
    """A row of buttons. Unlike tabs, it lets the page compute only the view that is shown."""
    key, changed = _bound(parameter, _value(label, parameter, options, default))
    words = distinct(options)
    chosen = st.segmented_control(
        label,
        list(options),
        required=True,
        format_func=lambda value: md(words[value]),
        key=key,
        on_change=changed,
        label_visibility="collapsed",
    )
    return str(chosen)


def tabs(page: PageContext, shown: Mapping[str, Callable[[PageContext], object]]) -> None:
    """A page's views, by title."""
    titles = {title.lower().replace(" ", "-"): title for title in shown}
    shown[titles[switch("View", "view", titles)]](page)


def text(label: str, parameter: str, example: str, width: int = 160) -> str:
    key, changed = _bound(parameter, st.query_params.get(parameter, ""))
    return st.text_input(label, key=key, on_change=changed, placeholder=example, width=width).strip()


def day(label: str, parameter: str, default: date) -> date:
    try:
        value = date_of(parse_moment(st.query_params.get(parameter, "")))
    except ValueError:
        value = default
    key, changed = _bound(parameter, value)
    return st.date_input(label, key=key, on_change=changed, width=180)


def search(label: str) -> str:
    return text(label, "search", "Name, id or owner", width=260)


def gate(page: PageContext) -> Gate:
    evaluation = page.assessment.evaluation
    return evaluation.gate(select("Gate", "gate", phase_names(page.program), page.next_gate.phase.id))


def gate_buttons(page: PageContext) -> Gate:
    evaluation = page.assessment.evaluation
    return evaluation.gate(switch("Gate", "gate", phase_names(page.program), page.next_gate.phase.id))


def goal_phase(page: PageContext, default: str | None, also: str | None = None) -> str | None:
    """An open gate's phase or the one in `also`, or None for the plan's finish."""
    gates = (
        each for each in page.assessment.evaluation.gates if each.state != "exited" or each.phase.id == also
    )
    options = {each.phase.id: f"{each.phase.name} gate" for each in gates} | {"": "The plan's finish"}
    return select("To", "gate", options, default or "") or None


def window(total: int, size: int, parameter: str = "page") -> slice:
    """Pages through rows, so that the browser never gets more than it can paint at once."""
    if total <= size:
        return slice(0, total)
    pages, asked = ceil(total / size), st.query_params.get(parameter, "1")
    key, changed = _bound(parameter, min(max(int(asked), 1), pages) if asked.isdecimal() else 1)
    label = f"Page, of {pages:,} ({total:,} rows)"
    page = int(st.number_input(label, 1, pages, key=key, on_change=changed, width=220))
    return slice((page - 1) * size, page * size)


def _value(label: str, parameter: str, options: Options, default: str | None) -> str:
    fallback = next(iter(options)) if default is None else default
    asked = st.query_params.get(parameter, fallback)
    if asked not in options:
        st.toast(md(f'{label}: "{asked}" is not on offer here, so this shows {options[fallback]}.'))
        del st.query_params[parameter]
        return fallback
    return asked


def _bound(parameter: str, value: object) -> tuple[str, Callable[[], None]]:
    """The key of a control that shows that value, and the callback that puts its changes in the address."""
    key = f"address-{parameter}"
    st.session_state[key] = value

    def changed() -> None:
        # A poll may bring the values from before the page was last drawn. Nobody chose those.
        if (run := get_script_run_ctx()) and run.fragment_ids_this_run:
            st.session_state[key] = value
            return
        # Streamlit also calls this for controls that have left the page.
        if st.session_state[key] == value and st.query_params.get(parameter, str(value)) == str(value):
            return
        st.query_params[parameter] = str(st.session_state[key])
        for name in {"page", *_DEPENDENT.get(parameter, ())} - {parameter}:
            st.query_params.pop(name, None)

    return key, changed
