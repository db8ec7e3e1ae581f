"""The pieces that pages are laid out from. Each escapes the text that it is given."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from time import monotonic
from uuid import uuid4

import pandas as pd
import streamlit as st
from markupsafe import Markup, escape

from npi.dashboard.escaping import md
from npi.dashboard.theme import MUTED, PLAIN, STATE_COLOURS
from npi.model.formatting import format_date, format_number
from npi.reports.text.status import STATE_WORDS
from npi.schedule.progress import Progress

_STYLE = Path(__file__).with_name("style.css")

_SECONDS_BETWEEN_PAINTS = 0.4
_SCROLL_TO = """<span id="{0}"></span><script>
for (const delay of [0, 400]) setTimeout(() => document.getElementById("{0}")
  ?.closest("[data-testid=stVerticalBlock]").scrollIntoView({{block: "nearest"}}), delay)
</script>"""
"""Twice, because the page around it may still be changing."""


@dataclass(frozen=True)
class Figure:
    label: str
    value: str
    note: str = ""
    prefix: str = ""


def apply_style() -> None:
    st.html(_STYLE)


def alert(show: Callable[[str], object], words: str) -> None:
    """The answer to a click, such as `st.error`. It scrolls into view, which matters on a phone."""
    mark = f"npi-alert-{uuid4().hex}"  # a new script runs again, even for the same words
    with st.container(gap=None):
        show(md(words))
        st.html(_SCROLL_TO.format(mark), unsafe_allow_javascript=True)


def chip(state: str, words: str = "") -> Markup:
    template = Markup('<span class="npi-chip" style="--state:{}">{}</span>')
    return template.format(STATE_COLOURS.get(state, MUTED), words or STATE_WORDS[state])


def link(words: object, url: str) -> Markup:
    if not url:
        return escape(words)
    return Markup('<a class="npi-link" href="{}" target="_self">{}</a>').format(url, words)


def noted(main: object, note: object) -> Markup:
    """Text with a muted note under it."""
    return Markup('{}<div class="npi-note">{}</div>').format(main, note) if note else escape(main)


def meter(share: float, colour: str, words: object = "", rest: str = "#8c95a126") -> Markup:
    """A bar that fills that share of its room, with words after it."""
    bar = Markup('<i style="background:{}"><i style="width:{:.1%};background:{}"></i></i>')
    return Markup('<span class="npi-meter">{}{}</span>').format(
        bar.format(rest, min(1, share), colour), words
    )


def unbroken(words: object) -> Markup:
    """Such as a date, in a table's narrow column."""
    return Markup('<span class="npi-unbroken">{}</span>').format(words)


def owners(names: str | None) -> Markup:
    """A table's cell. A line breaks between names, and not at a name's hyphen."""
    return Markup(", ").join(map(unbroken, (names or "No owner").split(", ")))


def ranked_table(headers: Sequence[str], values: Sequence[tuple[object, float]]) -> None:
    most = max((value for _, value in values), default=0) or 1
    table(headers, [(name, meter(value / most, PLAIN, format_number(value))) for name, value in values])


def banner(state: str, sentence: str, notes: Iterable[str] = ()) -> None:
    lines = Markup().join(Markup('<div class="npi-note">{}</div>').format(note) for note in notes)
    template = Markup('<div class="npi-banner" style="--state:{}">{}<div><strong>{}</strong>{}</div></div>')
    st.html(template.format(STATE_COLOURS.get(state, MUTED), chip(state), sentence, lines))


def figures(*shown: Figure) -> None:
    card = Markup(
        '<div><div class="npi-note">{}</div><div><small>{}</small> <b>{}</b></div>'
        '<div class="npi-note">{}</div></div>'
    )
    cards = Markup().join(card.format(each.label, each.prefix, each.value, each.note) for each in shown)
    st.html(Markup('<div class="npi-figures">{}</div>').format(cards))


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "", style: str = "") -> None:
    """For a few dozen rows. Long text wraps, and a cell may be a chip or a link."""
    body = Markup().join(Markup("<tr>{}</tr>").format(Markup().join(map(_cell, row))) for row in rows)
    if not body:
        st.caption(md(empty))
        return
    head = Markup().join(Markup("<th>{}</th>").format(header) for header in headers)
    template = Markup(
        '<div class="npi-table {}"><table><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>'
    )
    st.html(template.format(style, head, body))


def _cell(value: object) -> Markup:
    if isinstance(value, date | int | float):
        shown = format_date(value) if isinstance(value, date) else f"{round(value, 2) + 0:,.10g}"
        return Markup('<td class="npi-figure">{}</td>').format(shown)
    return Markup("<td>{}</td>").format("" if value is None else value)


def long_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Scrolls, sorts and searches."""
    st.dataframe(pd.DataFrame(rows, columns=list(headers)), hide_index=True, placeholder="")


def truncation_note(limit: int, total: int, rest: str = "") -> None:
    """Goes under a list that stops at `limit`. `rest` says where the others are."""
    if total > limit:
        st.caption(md(f"This shows {limit:,} of {total:,}. {rest}"))


def updating_note(words: str) -> None:
    """Marks what is not up to date. The slot is always there, so that inputs below it keep their state."""
    slot = st.empty()
    if words:
        slot.caption(f":material/update: {md(words)}")


def next_step(sentence: str, words: str, url: str) -> None:
    """The message of an empty view, with a link to the next step unless `url` is empty."""
    st.html(Markup('<div class="npi-empty">{} {}</div>').format(sentence, url and link(words, url)))


@contextmanager
def progress_bar(doing: str) -> Iterator[Progress]:
    """A progress bar that appears only if the work is slow."""
    slot, painted = st.empty(), monotonic()

    def report(done: int, total: int) -> None:
        nonlocal painted
        if monotonic() - painted > _SECONDS_BETWEEN_PAINTS:
            painted = monotonic()
            slot.progress(min(1.0, done / max(total, 1)), doing)

    try:
        yield report
    finally:
        slot.empty()
