"""What a reader of plans or programs is told, and what it hands back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date

from npi.formats.library import Library
from npi.formats.source import Source
from npi.model.diagnostics import Diagnostic
from npi.model.program import Program

Place = tuple[str, int | None]
"""A file and a line."""


@dataclass(frozen=True)
class PlanOptions:
    """What a file may leave open."""

    today: date
    start: date | None = None
    strict: bool = False
    columns: Mapping[str, str] = field(default_factory=dict)
    """The table's header for each task field whose usual names do not match."""
    library: Library = field(default_factory=Library)
    beside: Callable[[str], Source] | None = None
    """Opens a file that a program file names. Without it, such names reach nothing."""


@dataclass(frozen=True)
class Reading:
    """With errors among `diagnostics`, `program` is only the part that could be read."""

    program: Program
    format: str
    diagnostics: tuple[Diagnostic, ...]
    place_of: Callable[[str], Place]
    """Where a task or criterion node was written."""
