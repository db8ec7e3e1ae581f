"""Full lists for the workbook, and their truncated tables for the page, which say what was cut."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from npi.model.dates import date_of
from npi.model.formatting import format_date, format_number
from npi.readiness.assessment import Assessment
from npi.reports.pack.document import Cell, Chart, Column, Listing, State, Table, Tone
from npi.reports.text.status import STATE_WORDS, gate_look

MAX_ROWS, MAX_CHARACTERS, MAX_LABEL_LENGTH = 40, 400, 60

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

    def fits(self, limit: int, characters: int) -> bool:
        cells = (_cell(value) for row in self.rows for value in row)
        return len(self.rows) <= limit and all(_clipped(cell, characters) == cell for cell in cells)

    def table(self, limit: int, characters: int = MAX_CHARACTERS, whole_in: str = "") -> Table:
        """Without the columns that are empty in every row shown."""
        cells = [[_clipped(_cell(value), characters) for value in row] for row in self.rows[:limit]]
        used = [n for n in range(len(self.columns)) if not cells or any(row[n] for row in cells)]
        rows = tuple(tuple(row[n] for n in used) for row in cells)
        whole_in = whole_in or f'the workbook\'s sheet "{self.title}"'
        if len(self.rows) > limit:
            cut = f"The first {limit} of {len(self.rows):,}: see {whole_in}."
        else:
            cut = "" if self.fits(limit, characters) else f"Text ending in … is shortened: see {whole_in}."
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
