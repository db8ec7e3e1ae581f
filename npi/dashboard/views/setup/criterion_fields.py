"""The input for one field of a criterion or of its rule."""

from typing import Any, Literal, get_args, get_origin

import streamlit as st
from pydantic.fields import FieldInfo

from npi.dashboard.actions import widget_key
from npi.dashboard.components.inputs import names
from npi.dashboard.escaping import md

_LISTS = ("check", "by", "states", "ignore_states")
_EXAMPLES = {
    **dict.fromkeys(("max_age", "window", "min_span"), "Such as 7d"),
    **dict.fromkeys(("rework", "rerun"), "Such as 5d"),
    "check": "Such as xid errors",
    "metric": "Such as gpu_temperature",
    "id": "From the name",
    "nodes": "The whole roster",
    "tolerance": "Such as 1%",
    "grace": "Such as 4h",
}
_HINTS = {
    "rework": "What a failure adds to the forecast",
    "rerun": "What missing or stale evidence adds to the forecast",
    "tolerance": "The share of nodes that may be failing or silent",
    "grace": "How long a failure may stand before approvals go stale",
    "per": "`node` asks it of every node on the roster; `run` judges the runs, wherever they ran",
}


def field_label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def typed_field(name: str, value: Any, scope: str, field: FieldInfo | None = None) -> Any:
    """Returns the value as it was if its text is unchanged, and None if the input is empty."""
    shown, key, example = _text(value), widget_key(f"{scope}-{name}"), _example(name, field)
    label = md(field_label(name)) + (" (required)" if field and field.is_required() else "")
    look: dict[str, Any] = {
        "help": _HINTS.get(name),
        "width": 380 if len(shown) > 20 or name == "name" else 185,
    }
    if field and (choices := _choices(field.annotation)):
        index = None if value is None else choices.index(value)
        return st.selectbox(
            label, choices, index, _choice_words, key, placeholder=example or "By default", **look
        )
    text = st.text_input(label, shown, key=key, placeholder=example, **look).strip()
    if text == shown:
        return value
    if "," in text and (name in _LISTS or isinstance(value, list)):
        return names(text)
    return text or None


def _text(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value))
    return "" if value is None else str(value)


def _example(name: str, field: FieldInfo | None) -> str | None:
    if field is None or field.is_required() or field.default in (None, ()):
        return _EXAMPLES.get(name)
    default = _text(field.default) if isinstance(field.default, tuple) else _choice_words(field.default)
    return f"By default {default}"


def _choices(annotation: Any) -> list[Any]:
    """The values of a field that has only a few."""
    if annotation is bool:
        return [True, False]
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [value for each in get_args(annotation) if get_origin(each) is Literal for value in get_args(each)]


def _choice_words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value).replace("_", " ")
