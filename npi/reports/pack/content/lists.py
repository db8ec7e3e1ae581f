"""Full lists for the workbook, and their truncated tables for the page, which say what was cut."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from npi.model.dates import date_of
from npi.model.formatting import format_date, format_number
from npi.readiness.assessment import Assessment
from npi.reports.pack.document import Cell, Chart, Column, Listing, State, Table, Tone
from npi.reports.text.status import STATE_WORDS, gate_look

MAX_ROWS, MAX_CHARACTERS, MAX_LABEL_LENGTH = 40, 400, 60
MAX_APPENDIX_ROWS = 120
"""Of blockers, decisions, vetoes, waivers and criteria."""
_SLIDE_CHARACTERS = 180

Value = str | State | float | date | None

_TONES: dict[Tone, tuple[str, ...]] = {
    "good": ("met", "approved", "ready", "exited", "passed", "clear"),
    "warning": ("stale", "waived", "awaiting_signoff", "at_risk"),
    "bad": ("failed", "vetoed", "blocked", "flagged", "off_track"),
}


@dataclass(frozen=True)
class FullList:
    title: str
    """Also names its sheet in the workbook: at most 31 characters, and none of the user's."""
    columns: Sequence[Column]
    rows: Sequence[Sequence[Value]]
    empty: str = ""
    """Shown if there are no rows. With no rows and no such text, the table is left out."""
    note: str = ""
    limit: int = MAX_ROWS
    """The rows shown on the page. 0 keeps it for the workbook."""
    characters: int = MAX_CHARACTERS
    """The most that a cell shows on the page."""
    workbook_only: Sequence[str] = ()
    """The titles of the columns that the page leaves out."""

    @property
    def fits(self) -> bool:
        cells = (cell for row in self._cells for cell in row.values())
        return len(self.rows) <= self.limit and all(_clipped(cell, self.characters) == cell for cell in cells)

    @property
    def _cells(self) -> list[dict[int, Cell]]:
        shown = [n for n, column in enumerate(self.columns) if column.title not in self.workbook_only]
        return [{n: _cell(row[n]) for n in shown} for row in self.rows[: self.limit]]

    def table(self, whole_in: str = "") -> Table:
        """Without the columns that are empty in every row shown."""
        cells = self._cells
        used = [n for n in range(len(self.columns)) if not cells or any(row.get(n) for row in cells)]
        rows = tuple(tuple(_clipped(row[n], self.characters) for n in used) for row in cells)
        whole_in = whole_in or f'the workbook\'s sheet "{self.title}"'
        if len(self.rows) > self.limit:
            cut = f"The first {self.limit} of {len(self.rows):,}: see {whole_in}."
        else:
            cut = "" if self.fits else f"Text ending in … is shortened: see {whole_in}."
        note = f"{self.note} {cut}".strip() if rows else self.empty
        return Table(title=self.title, columns=tuple(self.columns[n] for n in used), rows=rows, note=note)

    def listing(self) -> Listing:
        dates = (n for n in range(len(self.columns)) if any(isinstance(row[n], date) for row in self.rows))
        rows = tuple(tuple(map(_stored, row)) for row in self.rows)
        return Listing(
            title=self.title, columns=tuple(self.columns), dates=tuple(dates), rows=rows, note=self.note
        )


Part = str | FullList | Chart
"""A part of a section. A string is a paragraph."""


@dataclass(frozen=True)
class Topic:
    """What becomes one slide."""

    finding: str
    top: Sequence[Part] = ()
    left: Sequence[Part] = ()
    right: Sequence[Part] = ()
    left_share: float = 0.6

    @property
    def parts(self) -> list[Part]:
        return [*self.top, *self.left, *self.right]


def brief(whole: FullList, rows: int, *workbook_only: str) -> FullList:
    """As much as a slide can hold."""
    return replace(whole, limit=rows, characters=_SLIDE_CHARACTERS, workbook_only=workbook_only)


def in_workbook(whole: FullList) -> FullList:
    return replace(whole, limit=0)


def clauses(*parts: str) -> str:
    """A finding, from those of its parts that are not empty."""
    return "; ".join(filter(None, parts))


def columns(*widths: tuple[str, float]) -> list[Column]:
    return [Column(title=title, width=width) for title, width in widths]


def numbers(*titles: str) -> list[Column]:
    return [Column(title=title, width=1.1, numeric=True) for title in titles]


def tone_of(state: str) -> Tone:
    return next((tone for tone, states in _TONES.items() if state in states), "neutral")


def gate_state(assessment: Assessment, phase_id: str) -> str:
    """Neither a declared gate nor one without criteria was judged, so neither is shown as good."""
    return "declared" if assessment.gate(phase_id).declared else gate_look(assessment, phase_id)


def state_cell(state: str, note: str = "", words: str = "") -> State:
    return State(text=words or STATE_WORDS[state], tone=tone_of(state), note=note)


def clip(text: str, limit: int = MAX_LABEL_LENGTH) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def _cell(value: Value) -> Cell:
    if isinstance(value, str):
        return " ".join(value.split())
    if isinstance(value, State):
        return value
    if isinstance(value, date):
        return format_date(value)
    return "" if value is None else format_number(round(value, 2))


def _clipped(cell: Cell, limit: int) -> Cell:
    if isinstance(cell, str):
        return clip(cell, limit)
    return cell.model_copy(update={"note": clip(cell.note, limit)})


def _stored(value: Value) -> str | float | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float | int):
        return round(value, 2)
    if isinstance(value, date):
        return date_of(value).isoformat()
    return f"{value.text}: {value.note}" if value.note else value.text
