"""The input (`PlanOptions`) and output (`ParsedPlan`) of the readers of plans and programs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

from npi.formats.input_file import InputFile
from npi.formats.library import Library
from npi.formats.table_layout import Layout
from npi.model.dates import DateOrder
from npi.model.diagnostics import Diagnostic
from npi.model.plan.duration import Duration
from npi.model.plan.links import Link
from npi.model.program.program import Program

Place = tuple[str, int | None]
"""A file and a line."""


@dataclass(frozen=True)
class PlanOptions:
    """The options for reading a plan, and defaults for what the file does not state."""

    today: date
    start: date | None = None
    strict: bool = False
    columns: Mapping[str, str] = field(default_factory=dict)
    """The table's header for each task field whose usual names do not match."""
    library: Library = field(default_factory=Library)
    beside: Callable[[str], InputFile] | None = None
    """Opens a file that a program file names. Without it, such names reach nothing."""
    date_order: DateOrder | None = None
    """Settles dates such as 03/04/2027."""
    joins: Program | None = None
    """The program that the plan is to join, which gives a table its calendar, and nodes to link to."""
    elsewhere: frozenset[str] = frozenset()
    """Ids on its workbook's other sheets. Links to them become `outside_links`."""
    sheet: str | None = None
    header_row: str | None = None
    skip_rows: tuple[str, ...] = ()
    unit: Duration | None = None

    def laid_out(self, layout: Layout) -> "PlanOptions":
        return replace(self, **{key: getattr(layout, key) for key in Layout.model_fields})


class StoredDates(NamedTuple):
    """A task's dates as the file's own tool computed them."""

    start: date | None
    finish: date | None
    unmodelled: str = ""
    """What the tool took into account for this task and npi does not, such as "a split in its work"."""
    own_forecast: bool = False
    """npi itself wrote them, in an export that may have been edited since."""
    on_day_off: bool = False
    """Someone typed a start or finish on a day that is not worked."""


class OutsideLink(NamedTuple):
    """A link to something that is not in the file, with what to say if nothing else has it either."""

    successor: str
    link: Link
    otherwise: Diagnostic


@dataclass(frozen=True)
class ParsedPlan:
    """With errors among `diagnostics`, `program` is only the part that could be read."""

    program: Program
    format: str
    diagnostics: tuple[Diagnostic, ...]
    place_of: Callable[[str], Place]
    """Where a task or criterion node was written."""
    stored_dates: Mapping[str, StoredDates] = field(default_factory=dict)
    status_date: date | None = None
    """As the file states it. Only `--as-of` applies one."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The header that each task field was read from."""
    unused_columns: tuple[str, ...] = ()
    stated: frozenset[str] | None = None
    """The program's settings that a plan states, rather than assumes. None for a program file."""
    outside_links: tuple[OutsideLink, ...] = ()
    """Only for a plan that joins a program, or links to another sheet."""
    carried: frozenset[str] | None = None
    """The task fields that the file has a place for. A merge leaves the others alone. None means all."""
    row_numbers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The ids that number the rows, and so may change when a row is inserted, by their prefix."""
    counted_down: Mapping[str, Duration] = field(default_factory=dict)
    """In an export: the time left that npi wrote in place of what those tasks state."""
    exported_from: str | None = None
    """For a file that npi wrote from a stored program: the digest of that revision."""
    rows_by_text: Mapping[str, object] = field(default_factory=dict)
    """The `header_row` and `skip_rows` that it was read with, as text that outlasts an inserted row."""
