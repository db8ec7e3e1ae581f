"""Lists to choose from, whose choice cannot slide to another item.

Streamlit knows an option only by its words, and forgets the choice in a list without a key whenever the
list changes. So every list here has a key, and words that differ.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from npi.model.program.program import Program

Options = Mapping[str, str]
"""Each value's words."""

NONE = {"": "None"}


def distinct(options: Options) -> dict[str, str]:
    """Adds its value to each option that shares its words with another."""
    uses = Counter(options.values())
    return {value: words if uses[words] == 1 else f"{words} ({value})" for value, words in options.items()}


def one_of(label: str, options: Options, key: str, preset: str | None = None, **look: Any) -> str:
    """Starts at `preset`, or else at the first."""
    index = list(options).index(preset) if preset and preset in options else 0
    return str(st.selectbox(label, list(options), index, distinct(options).__getitem__, key=key, **look))


def target(label: str, options: Options, key: str, **look: Any) -> str | None:
    """What a button will undo, remove or adopt. None until it is chosen, and again if it leaves the list."""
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
