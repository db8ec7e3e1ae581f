"""Input fields that check their text, and select boxes that keep their selection.

Streamlit knows an option only by its label, and forgets the choice in a list without a key whenever the
list changes. So every list here has a key, and unique labels.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, cast

import streamlit as st

from npi.dashboard.components.layout import alert
from npi.model.dates import DateOrder
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.program.program import Program

_SEPARATORS = re.compile("[,;\N{FULLWIDTH COMMA}\N{FULLWIDTH SEMICOLON}\N{IDEOGRAPHIC COMMA}]")
_MAX_ID_LENGTH = 60

Options = Mapping[str, str]
"""The label of each value."""

NONE = {"": "None"}


def names(text: object) -> list[str]:
    """From `a, b`, or `a; b` as a mail program lists them."""
    return [name.strip() for name in _SEPARATORS.split(str(text or "")) if name.strip()]


def pairs(text: str) -> dict[str, str]:
    """From `hardware=DVT1, firmware=1.2`."""
    found = {}
    for pair in names(text):
        name, _, version = (part.strip() for part in pair.partition("="))
        if not (name and version):
            message = f'"{pair}" does not name a component and its version'
            raise InputError(Diagnostic("bad-build", message, "Write it like hardware=DVT1, firmware=1.2."))
        found[name] = version
    return found


def pairs_text(components: Mapping[str, str]) -> str:
    return ", ".join(f"{name}={version}" for name, version in components.items())


def id_from(name: str | None) -> str:
    """Empty if the name has no letter or digit."""
    return re.sub(r"\W+", "-", (name or "").casefold())[:_MAX_ID_LENGTH].strip("-")


def filled_in(required: Mapping[str, object]) -> bool:
    """Whether all fields have a value. If not, shows a message that names the empty ones."""
    if empty := [label for label, value in required.items() if value in (None, "")]:
        alert(st.error, f"Fill in: {', '.join(empty)}.")
    return not empty


def date_order_input(key: str, preset: DateOrder | None = None, width: int = 220) -> DateOrder | None:
    """What `--date-order` is on the command line."""
    orders = {"": "Work it out", "dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}
    return cast(DateOrder | None, one_of("Dates like 03/04/2027", orders, key, preset, width=width) or None)


def encoding_input(key: str) -> str | None:
    """What `--encoding` is on the command line. None leaves the encoding to be detected."""
    common = ("utf-8", "utf-16", "cp1250", "cp1251", "cp1252", "cp932", "cp949", "cp950", "gb18030")
    hint = "If names look wrong, choose or type the encoding that the file was saved in."
    return st.selectbox(
        "Text encoding",
        common,
        None,
        key=key,
        help=hint,
        placeholder="Detect it",
        accept_new_options=True,
        width=220,
    )


def distinct(options: Options) -> dict[str, str]:
    """Makes labels unique, by adding the value to any label that is repeated."""
    uses = Counter(options.values())
    return {value: words if uses[words] == 1 else f"{words} ({value})" for value, words in options.items()}


def one_of(label: str, options: Options, key: str, preset: str | None = None, **look: Any) -> str:
    """Starts at `preset`, or else at the first."""
    index = list(options).index(preset) if preset and preset in options else 0
    return str(st.selectbox(label, list(options), index, distinct(options).__getitem__, key=key, **look))


def target(label: str, options: Options, key: str, **look: Any) -> str | None:
    """Selects the item that a button acts on. None until one is chosen, or if it leaves the list."""
    chosen = st.selectbox(label, list(options), None, distinct(options).__getitem__, key=key, **look)
    return chosen if chosen in options else None


def several_of(label: str, options: Options, key: str, preset: Sequence[str] = (), **look: Any) -> list[str]:
    words = distinct(options)
    return st.multiselect(label, list(options), preset, lambda value: words.get(value, value), key, **look)


def phase_names(program: Program) -> dict[str, str]:
    return {phase.id: phase.name for phase in program.phases}


def axis_names(program: Program) -> dict[str, str]:
    return {axis.id: axis.title for axis in program.axes}


def group_names(program: Program) -> dict[str, str]:
    return {group.id: group.title for group in program.product_groups}
