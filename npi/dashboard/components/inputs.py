"""Parses and checks the text of input fields."""

import re
from collections.abc import Mapping

import streamlit as st

from npi.dashboard.escaping import md
from npi.model.diagnostics import Diagnostic, InputError

_SEPARATORS = re.compile("[,;\N{FULLWIDTH COMMA}\N{FULLWIDTH SEMICOLON}\N{IDEOGRAPHIC COMMA}]")
_MAX_ID_LENGTH = 60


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
        st.error(md(f"Fill in: {', '.join(empty)}."))
    return not empty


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
