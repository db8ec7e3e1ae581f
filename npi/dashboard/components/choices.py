"""Select boxes that keep their selection when the options change.

Streamlit knows an option only by its label, and forgets the choice in a list without a key whenever the
list changes. So every list here has a key, and unique labels.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from npi.model.program.program import Program

Options = Mapping[str, str]
"""The label of each value."""

NONE = {"": "None"}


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
