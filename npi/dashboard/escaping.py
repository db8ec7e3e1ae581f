"""Keeps users' text as text. Streamlit reads Markdown in most labels, and Plotly reads HTML."""

import html
import re
from collections.abc import Sequence

from npi.model.formatting import one_line, truncated

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_CONVERTED = re.compile(r"(?<=[-<>=~])(?=[-<>=])|(?<=:)(?=\S)|(?=@)|(?<=www)(?=\.)", re.IGNORECASE)
"""Arrows, `:name:` and addresses, which Streamlit converts even when they are escaped."""
_WORD_JOINER = "\u2060"


def md(text: object) -> str:
    """Escapes text for Markdown."""
    escaped = _PUNCTUATION.sub(r"\\\g<0>", _CONVERTED.sub(_WORD_JOINER, str(text)))
    return "  \n".join(line.strip() for line in escaped.splitlines())


def first_lines(lines: Sequence[str], limit: int) -> str:
    """Truncates to `limit` lines, and says how many were left out."""
    shown = "\n".join(lines[:limit])
    return f"{shown}\n… and {len(lines) - limit:,} more." if len(lines) > limit else shown


def chart_text(text: str, limit: int = 200) -> str:
    """For a chart's labels and tooltips."""
    return html.escape(truncated(one_line(text), limit), quote=False)
