"""Rows of bars and markers on one time axis: a program's gates, or the portfolio's programs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, NamedTuple

import streamlit as st
from markupsafe import Markup

from npi.dashboard.context import PageContext
from npi.dashboard.theme import MUTED, STATE_COLOURS
from npi.gating.gates.gates import Gate
from npi.model.dates import date_of
from npi.model.formatting import format_date
from npi.reports.text.status import gate_look

_MAX_PAST = timedelta(days=150)
"""A long past would leave no room for what is to come."""
_MONTH_STEPS = (1, 2, 3, 6, 12, 24, 60, 120, 600, 6000)

Shape = Literal["bar", "gate", "baseline", "commitment"]


class Mark(NamedTuple):
    shape: Shape
    day: date
    title: str
    """Shown on hover, and written in a bar."""
    look: str = ""
    """A key of STATE_COLOURS."""
    since: date | None = None
    """Where a bar starts."""


class Row(NamedTuple):
    label: object
    marks: Sequence[Mark]
    facts: object


def phase_bars(page: PageContext) -> Iterator[tuple[Gate, Mark]]:
    """Each phase runs from the gate before it to its own. One whose gate has no date is left out."""
    assessment, start = page.assessment, date_of(page.program.start)
    for gate in assessment.evaluation.gates:
        end = gate.exited_on if gate.declared else assessment.forecast(gate.phase.id).date_if_fits
        if end:
            day, look = date_of(end), gate_look(assessment, gate.phase.id)
            yield gate, Mark("bar", day, gate.phase.name, look, min(start, day))
            start = day


@dataclass(frozen=True)
class _Axis:
    first: date
    days: int

    @classmethod
    def around(cls, marks: Sequence[Mark], today: date) -> "_Axis":
        days = [day for mark in marks for day in (mark.day, mark.since) if day] or [today]
        first, last = min(days), max(days)
        if last > today:
            first = max(first, today - min(_MAX_PAST, max(last - today, _MAX_PAST / 5)))
        span = max((last - first).days, 14)
        return cls(first - timedelta(span // 50), span + span // 14)

    def at(self, day: date) -> float:
        return (day - self.first).days / self.days

    def ticks(self, most: int) -> Iterator[tuple[date, str]]:
        if self.days <= 7 * most:
            monday = self.first + timedelta(-self.first.weekday() % 7)
            mondays = (monday + timedelta(n) for n in range(0, self.days, 7))
            yield from ((day, f"{day.day} {day:%b}") for day in mondays)
            return
        step = next(n for n in _MONTH_STEPS if self.days <= 31 * n * most)
        first = self.first.year * 12 + self.first.month
        for month in range(first + -first % step, min(first + self.days // 28 + 1, 120_000), step):
            day = date(month // 12, month % 12 + 1, 1)
            yield day, f"{day:%Y}" if day.month == 1 else f"{day:%b}"


def timeline(rows: Sequence[Row], today: date, legend: Mapping[Shape, str], *, named_bars: bool) -> None:
    marks = [mark for row in rows for mark in row.marks]
    axis, place = _Axis.around(marks, today), Markup('<span class="{}" style="left:{:.2%}">{}</span>').format
    ticks = [(axis.at(day), words) for day, words in axis.ticks(8) if axis.at(day) < 0.96]
    now = [axis.at(today)] if 0 <= axis.at(today) <= 1 else []
    scale = Markup().join(
        [*(place("tick", *tick) for tick in ticks), *(place("now", at, "Today") for at in now)]
    )
    lines = Markup().join(
        [*(place("line", at, "") for at, _ in ticks), *(place("today", at, "") for at in now)]
    )
    cells = [Markup('<div></div><div class="scale">{}</div><div></div>').format(scale)]
    for row in rows:
        drawn = Markup().join(_drawn(mark, axis, named_bars) for mark in row.marks if axis.at(mark.day) >= 0)
        if row.marks and not drawn:
            drawn = place("before", 0, "◂ earlier")
        template = Markup('<div>{}</div><div class="track">{}{}</div><div>{}</div>')
        cells.append(template.format(row.label, lines, drawn, row.facts))
    keys = (
        Markup('<span><span class="{}" style="--state:{}"></span>{}</span>').format(shape, MUTED, words)
        for shape, words in legend.items()
        if any(mark.shape == shape for mark in marks)
    )
    template = Markup('<div class="npi-timeline">{}</div><div class="npi-legend npi-note">{}</div>')
    st.html(template.format(Markup().join(cells), Markup().join(keys)))


def _drawn(mark: Mark, axis: _Axis, named_bars: bool) -> Markup:
    end = axis.at(mark.day)
    start = max(0, axis.at(mark.since)) if mark.since else end
    style = f"left:{start:.2%};--state:{STATE_COLOURS.get(mark.look, MUTED)}"
    if mark.since:
        style += f";width:{end - start:.2%}"
    words = Markup("<span>{}</span>").format(mark.title) if mark.since and named_bars else ""
    template = Markup('<span class="{} {}" style="{}" title="{}: {}">{}</span>')
    return template.format(mark.shape, mark.look, style, mark.title, format_date(mark.day), words)
