"""Adding criteria from the library or by hand, and changing them."""

from collections.abc import Mapping
from typing import Any, Literal, get_args, get_origin

import streamlit as st
from pydantic.fields import FieldInfo

from npi.dashboard import query_params
from npi.dashboard.actions import widget_key
from npi.dashboard.components.inputs import (
    NONE,
    axis_names,
    filled_in,
    group_names,
    id_from,
    names,
    one_of,
    phase_names,
)
from npi.dashboard.components.task_lists import MAX_OFFERED, choose_links
from npi.dashboard.context import PageContext
from npi.dashboard.escaping import md
from npi.dashboard.views.criteria.results import show_unread_names
from npi.dashboard.views.setup.lists import Tree, as_opened, save, settings
from npi.gating.rules.base import WindowRule
from npi.model.program.criteria import Criterion
from npi.model.program.program import PHASE_NAMES
from npi.model.program.rules import rule_kinds
from npi.services.imports.files import library
from npi.services.plans.library import library_criteria

_NESTED = ("kind", "labels", "relative_to")

_LISTS = ("check", "by", "states", "ignore_states", "depends_on")
"""For inputs that come with no field to say so."""
_EXAMPLES = {
    **dict.fromkeys(("max_age", "window", "min_span"), "Such as 7d"),
    **dict.fromkeys(("rework", "rerun"), "Such as 5d"),
    "check": "Such as xid errors",
    "metric": "Such as gpu_temperature",
    "id": "From the name",
    "nodes": "The whole roster",
    "depends_on": "The whole build",
    "tolerance": "Such as 1%",
    "grace": "Such as 4h",
}
_HINTS = {
    "rework": "What a failure adds to the forecast",
    "rerun": "What missing or stale evidence adds to the forecast",
    "depends_on": "The build's components whose change outdates its evidence, separated by commas",
    "tolerance": "The share of nodes that may be failing or silent",
    "grace": "How long a failure may stand before approvals go stale",
    "per": "`node` asks it of every node on the roster; `run` judges the runs, wherever they ran",
}


def show(page: PageContext) -> None:
    phases = phase_names(page.program)
    titles = {each.id: f"Edit: {phases[each.phase]} · {each.title}" for each in page.program.criteria}
    chosen = query_params.select(
        "Criterion", "criterion", {"": "Add from the library", "+": "Add my own"} | titles, width=440
    )
    if chosen:
        held: Tree = next((each for each in settings(page).get("criteria", []) if each["id"] == chosen), {})
        _edit(page, held)
    else:
        _add_from_library(page)


def _add_from_library(page: PageContext) -> None:
    entries = page.cached(
        "library",
        lambda: {each.criterion.id: each for each in library_criteria(library())},
        depends_on="settings",
    )
    axes = library().axes
    titles = {name: _library_title(each.criterion, axes) for name, each in entries.items()}
    places = {(page.next_gate.phase.id, axis.id) for axis in page.program.axes}
    fitting = (
        name for name, each in entries.items() if (each.criterion.phase, each.criterion.axis) in places
    )
    due = next((name for name in fitting if name not in page.assessment.evaluation.verdicts), None)
    entry = entries[query_params.select("From the library", "use", titles, due, width=640)]
    criterion = entry.criterion
    st.markdown(md(criterion.rationale))
    st.caption(md(f"Source: {criterion.source}"))
    with st.form(widget_key(f"use-{criterion.id}"), enter_to_submit=False):
        with st.container(horizontal=True):
            given = {
                name: typed_field(name, value, f"with-{criterion.id}")
                for name, value in entry.parameters.items()
            }
        placed = _placement(page, criterion.model_dump(mode="json", exclude_defaults=True))
        pressed = st.form_submit_button("Add the criterion", type="primary")
    if pressed and filled_in({"Name": placed["id"]}):
        # Filled in here, since beside `use` an emptied field would get the library's value back.
        stated = {name: value for name, value in given.items() if value is not None}
        written = library().criterion({"use": criterion.id, "with": stated}) | placed
        save(page, page.snapshot.revision, _with(page, None, written))


def _library_title(criterion: Criterion, axes: Mapping[str, Mapping[str, Any]]) -> str:
    phase = PHASE_NAMES.get(criterion.phase, criterion.phase)
    axis = axes.get(criterion.axis or "", {}).get("name", criterion.axis)
    return " · ".join(filter(None, (phase, axis, criterion.title)))


def _edit(page: PageContext, held: Tree) -> None:
    kinds = {kind: field_label(kind) for kind in rule_kinds()}
    was = held.get("rule", {"kind": "all_pass"})
    kind = one_of("Kind of rule", kinds, widget_key(f"kind-{held.get('id')}"), was["kind"], width=280)
    st.caption(md((rule_kinds()[kind].__doc__ or "").replace("`", "")))
    if kind != was["kind"]:
        was = {}
    fields = rule_kinds()[kind].model_fields
    scope, button = f"rule-{held.get('id')}-{kind}", widget_key(f"save-criterion-{held.get('id')}")
    revision = as_opened(page, button)[0] if held else page.snapshot.revision
    own = [name for name in fields if name not in _NESTED and name not in WindowRule.model_fields]
    with st.form(widget_key(scope), enter_to_submit=False):
        with st.container(horizontal=True):
            rule = {name: typed_field(name, was.get(name), scope, fields[name]) for name in own}
        with st.expander("Age, window and filters"), st.container(horizontal=True):
            rule |= {
                name: typed_field(name, was.get(name), scope, fields[name])
                for name in fields
                if name not in (*own, *_NESTED)
            }
        placed = _placement(page, held)
        reason = st.text_input("Why", help="A looser bar is listed in the next review.") if held else ""
        with st.container(horizontal=True):
            kept = st.form_submit_button("Save the criterion", type="primary", key=button)
            removed = bool(held) and st.form_submit_button("Remove it")
    required = {field_label(name): rule[name] for name in rule if fields[name].is_required()}
    if removed or (kept and filled_in(required | {"Name": placed["id"]})):
        written = None if removed else held | placed | {"rule": was | rule | {"kind": kind}}
        save(page, revision, _with(page, held.get("id"), written), reason)
    show_unread_names(page)


def _placement(page: PageContext, was: Tree) -> Tree:
    program, scope = page.program, f"place-{was.get('id')}"
    phases = phase_names(program)
    choices = {
        "phase": (phases, was["phase"] if was.get("phase") in phases else page.next_gate.phase.id),
        "axis": (NONE | axis_names(program), was.get("axis")),
        "group": ({"": "Shared"} | group_names(program), was.get("group")),
    }
    with st.container(horizontal=True):
        placed = {key: typed_field(key, was.get(key), scope) for key in ("name", "id")}
        placed["id"] = placed["id"] or id_from(placed["name"])
        for key, (options, preset) in choices.items():
            placed[key] = one_of(key.title(), options, widget_key(f"{scope}-{key}"), preset) or None
    with st.container(horizontal=True):
        placed |= {
            key: typed_field(key, was.get(key), scope)
            for key in ("owner", "rework", "rerun", "nodes", "depends_on", "tolerance", "grace")
        }
    links, offered = was.get("after", ()), program.tasks[:MAX_OFFERED]
    return placed | {
        "after": choose_links("Follows these tasks", links, offered, widget_key(f"{scope}-after"))
    }


def _with(page: PageContext, replaced: str | None, written: Tree | None) -> Tree:
    present = settings(page).get("criteria", [])
    criteria = (
        [written if each["id"] == replaced else each for each in present] if replaced else [*present, written]
    )
    return {"criteria": [each for each in criteria if each]}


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
    is_list = isinstance(value, list) or name in _LISTS or (field and get_origin(field.annotation) is tuple)
    return names(text) if is_list and len(names(text)) > 1 else text or None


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
