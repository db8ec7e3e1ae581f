"""What was read from a file, what was not, and how its own dates compare with ours."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from npi.formats.parsed_plan import ParsedPlan, Place
from npi.model.diagnostics import Diagnostic
from npi.readiness.imported_dates import DateComparison, compare_imported_dates
from npi.services.imports.file_schedules import schedule_file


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
    agreement: DateComparison
    place_of: Callable[[str], Place]


NO_PLAN = ImportReport("", 0, 0, 0, {}, (), (), DateComparison(), lambda _: ("", None))
"""For a workbook that holds only lists."""


def import_report(parsed: ParsedPlan) -> ImportReport:
    tasks, stored = parsed.program.tasks, parsed.stored_dates
    return ImportReport(
        parsed.format,
        len(tasks),
        len({task.parent for task in tasks} - {None}),
        sum(len(task.after) for task in tasks) + len(parsed.outside_links),
        parsed.columns,
        parsed.unused_columns,
        parsed.diagnostics,
        compare_imported_dates(stored, partial(schedule_file, parsed), parsed.status_date)
        if stored
        else DateComparison(),
        parsed.place_of,
    )
