"""Adding criteria from the library or by hand, and changing them."""

from typing import Any, Literal, get_args, get_origin

import streamlit as st
from pydantic.fields import FieldInfo

from npi.dashboard import address
from npi.dashboard.actions import fresh
from npi.dashboard.task_lists import label as task_label
from npi.dashboard.text import md
from npi.dashboard.typed import filled_in, id_from, names
from npi.dashboard.views.criteria.results import show_unread_names
from npi.dashboard.views.setup.lists import Tree, as_opened, save, settings
from npi.dashboard.visit import Visit
from npi.model.program import PHASE_NAMES
from npi.model.rules import Attested, MeasuredRule, WindowRule
from npi.services.library import library_criteria
from npi.services.settings import library

_KINDS = {
    get_args(rule.model_fields["kind"].annotation)[0]: rule for rule in (*get_args(MeasuredRule), Attested)
}
_LISTS = ("check", "by", "states", "ignore_states")
_NESTED = ("kind", "labels", "relative_to")
_MOST_TASKS_LISTED = 500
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


def show(visit: Visit) -> None:
    titles = {each.id: f"Edit: {each.title}" for each in visit.program.criteria}
    chosen = address.select(
        "Criterion", "criterion", {"": "Add from the library", "+": "Add my own"} | titles, width=440
    )
    if chosen:
        held: Tree = next((each for each in settings(visit).get("criteria", []) if each["id"] == chosen), {})
        _edit(visit, held)
    else:
        _add_from_library(visit)


def _add_from_library(visit: Visit) -> None:
    entries = visit.per_plan(
        "library", lambda: {each.criterion.id: each for each in library_criteria(library())}
    )
    program, axes = visit.program, library().axes
    titles = {
        name: " · ".join(
            filter(
                None,
                (PHASE_NAMES.get(c.phase, c.phase), axes.get(c.axis or "", {}).get("name", c.axis), c.title),
            )
        )
        for name, each in entries.items()
        if (c := each.criterion)
    }
    places = {(visit.next_gate.phase.id, axis.id) for axis in program.axes}
    fitting = (
        name for name, each in entries.items() if (each.criterion.phase, each.criterion.axis) in places
    )
    due = next((name for name in fitting if name not in visit.assessment.standing.verdicts), None)
    entry = entries[address.select("From the library", "use", titles, due, width=640)]
    criterion = entry.criterion
    st.markdown(md(criterion.rationale))
    st.caption(md(f"Source: {criterion.source}"))
    with st.form(fresh(f"use-{criterion.id}"), enter_to_submit=False):
        with st.container(horizontal=True):
            given = {
                name: _typed(name, value, f"with-{criterion.id}") for name, value in entry.parameters.items()
            }
        placed = _placement(visit, criterion.model_dump(mode="json", exclude_defaults=True))
        pressed = st.form_submit_button("Add the criterion", type="primary")
    if pressed and filled_in({"Name": placed["id"]}):
        # Filled in here, since beside `use` an emptied field would get the library's value back.
        stated = {name: value for name, value in given.items() if value is not None}
        written = library().criterion({"use": criterion.id, "with": stated}) | placed
        save(visit, visit.status.revision, _with(visit, None, written))


def _edit(visit: Visit, held: Tree) -> None:
    kinds = {kind: _label(kind) for kind in _KINDS}
    was = held.get("rule", {"kind": "all_pass"})
    kind = st.selectbox(
        "Kind of rule",
        kinds,
        list(kinds).index(was["kind"]),
        kinds.__getitem__,
        key=fresh(f"kind-{held.get('id')}"),
        width=280,
    )
    st.caption(md((_KINDS[kind].__doc__ or "").replace("`", "")))
    was, fields = was if kind == was["kind"] else {}, _KINDS[kind].model_fields
    scope, button = f"rule-{held.get('id')}-{kind}", fresh(f"save-criterion-{held.get('id')}")
    revision = as_opened(visit, button)[0] if held else visit.status.revision
    own = [name for name in fields if name not in _NESTED and name not in WindowRule.model_fields]
    with st.form(fresh(scope), enter_to_submit=False):
        with st.container(horizontal=True):
            rule = {name: _typed(name, was.get(name), scope, fields[name]) for name in own}
        with st.expander("Age, window and filters"), st.container(horizontal=True):
            rule |= {
                name: _typed(name, was.get(name), scope, fields[name])
                for name in fields
                if name not in (*own, *_NESTED)
            }
        placed = _placement(visit, held)
        reason = st.text_input("Why", help="A looser bar is listed in the next review.") if held else ""
        with st.container(horizontal=True):
            kept = st.form_submit_button("Save the criterion", type="primary", key=button)
            removed = bool(held) and st.form_submit_button("Remove it")
    required = {_label(name): rule[name] for name in rule if fields[name].is_required()}
    if removed or (kept and filled_in(required | {"Name": placed["id"]})):
        written = None if removed else held | placed | {"rule": was | rule | {"kind": kind}}
        save(visit, revision, _with(visit, held.get("id"), written), reason)
    show_unread_names(visit)


def _label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _choices(annotation: Any) -> list[Any]:
    """The values of a field that has only a few."""
    if annotation is bool:
        return [True, False]
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [value for each in get_args(annotation) if get_origin(each) is Literal for value in get_args(each)]


def _typed(name: str, value: Any, scope: str, field: FieldInfo | None = None) -> Any:
    shown = ", ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)
    label = md(_label(name)) + (" (required)" if field and field.is_required() else "")
    example = _EXAMPLES.get(name)
    if field and not field.is_required() and field.default not in (None, ()):
        default = (
            ", ".join(field.default) if isinstance(field.default, tuple) else _choice_words(field.default)
        )
        example = f"By default {default}"
    key, width = fresh(f"{scope}-{name}"), 380 if len(shown) > 20 or name == "name" else 185
    if choices := _choices(field.annotation) if field else []:
        index = None if value is None else choices.index(value)
        return st.selectbox(
            label,
            choices,
            index,
            _choice_words,
            key,
            _HINTS.get(name),
            placeholder=example or "By default",
            width=width,
        )
    text = st.text_input(
        label, shown, key=key, placeholder=example, help=_HINTS.get(name), width=width
    ).strip()
    if text == shown:
        return value
    return names(text) if (name in _LISTS or isinstance(value, list)) and "," in text else text or None


def _choice_words(value: object) -> str:
    return ("no", "yes")[value] if isinstance(value, bool) else str(value).replace("_", " ")


def _placement(visit: Visit, was: Tree) -> Tree:
    program, scope = visit.program, f"place-{was.get('id')}"
    choices = {
        "phase": {phase.id: phase.name for phase in program.phases},
        "axis": {"": "None"} | {axis.id: axis.title for axis in program.axes},
        "group": {"": "Shared"} | {group.id: group.title for group in program.product_groups},
    }
    with st.container(horizontal=True):
        placed = {key: _typed(key, was.get(key), scope) for key in ("name", "id")}
        placed["id"] = placed["id"] or id_from(placed["name"])
        for key, options in choices.items():
            wanted = (
                was.get(key)
                if was.get(key) in options
                else visit.next_gate.phase.id
                if key == "phase"
                else ""
            )
            index = list(options).index(str(wanted))
            placed[key] = (
                st.selectbox(key.title(), options, index, options.__getitem__, key=fresh(f"{scope}-{key}"))
                or None
            )
    with st.container(horizontal=True):
        placed |= {
            key: _typed(key, was.get(key), scope)
            for key in ("owner", "rework", "rerun", "nodes", "tolerance", "grace")
        }
    links = {str(link): link for link in was.get("after", ())}
    titles = {task.id: task_label(task) for task in program.tasks[:_MOST_TASKS_LISTED]}
    after = st.multiselect(
        "Follows these tasks",
        list(links | titles),
        list(links),
        lambda n: titles.get(n, n),
        fresh(f"{scope}-after"),
        accept_new_options=True,
    )
    return placed | {"after": [links.get(name, name) for name in after]}


def _with(visit: Visit, replaced: str | None, written: Tree | None) -> Tree:
    present = settings(visit).get("criteria", [])
    criteria = (
        [written if each["id"] == replaced else each for each in present] if replaced else [*present, written]
    )
    return {"criteria": [each for each in criteria if each]}
