"""What was read from a file, what was not, and how its own dates compare with ours."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from npi.formats.reading import Place, Reading
from npi.model.diagnostics import Diagnostic
from npi.readiness.agreement import Agreement, agreement
from npi.services.file_schedules import schedule_file


@dataclass(frozen=True)
class ImportReport:
    format: str
    tasks: int
    summaries: int
    """They count among the tasks."""
    links: int
    columns: Mapping[str, str]
    unused_columns: tuple[str, ...]
    diagnostics: tuple[Diagnostic, ...]
    agreement: Agreement
    place_of: Callable[[str], Place]


def import_report(reading: Reading) -> ImportReport:
    tasks, stored = reading.program.tasks, reading.stored_dates
    return ImportReport(
        reading.format,
        len(tasks),
        len({task.parent for task in tasks} - {None}),
        sum(len(task.after) for task in tasks) + len(reading.outside_links),
        reading.columns,
        reading.unused_columns,
        reading.diagnostics,
        agreement(stored, partial(schedule_file, reading), reading.status_date) if stored else Agreement(),
        reading.place_of,
    )
