"""Reading the FILE of a command."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from npi.cli.options import DateOrder, Encoding, Start
from npi.cli.output import tell

if TYPE_CHECKING:
    from npi.formats.parsed_plan import ParsedPlan
    from npi.services.imports.report import ImportReport


Strict = Annotated[bool, typer.Option("--strict", help="Refuse a file with rows that cannot be used whole.")]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="FIELD=HEADER", help="Read a field from that column. Repeatable."),
]
Sheet = Annotated[str | None, typer.Option("--sheet", metavar="NAME", help="The workbook's sheet to read.")]
HeaderRow = Annotated[
    str | None, typer.Option("--header-row", metavar="ROW", help="The row of a table's header.")
]
SkipRows = Annotated[
    list[str] | None,
    typer.Option("--skip-rows", metavar="ROWS", help="Rows that are not tasks, such as 3,12-20. Repeatable."),
]
Unit = Annotated[
    str | None, typer.Option("--unit", metavar="LENGTH", help="What a duration of 1 stands for, such as 4h.")
]


class FileOptions(NamedTuple):
    """The options of every command that reads a plan."""

    start: Start = None
    strict: Strict = False
    column: Columns = None
    date_order: DateOrder = None
    encoding: Encoding = None
    sheet: Sheet = None
    header_row: HeaderRow = None
    skip_rows: SkipRows = None
    unit: Unit = None

    @property
    def layout(self) -> dict[str, Any]:
        """The fields of a `Layout` that were given."""
        keys = ("date_order", "sheet", "header_row", "skip_rows", "unit")
        given = {key: getattr(self, key) for key in keys} | {"columns": mapping(self.column)}
        return {key: value for key, value in given.items() if value}


NO_OPTIONS = FileOptions()


def with_file_options(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the fields of `FileOptions` in place of the command's `reading` parameter."""
    own, fields = inspect.signature(command), inspect.signature(FileOptions).parameters
    parameters, at = list(own.parameters.values()), list(own.parameters).index("reading")
    parameters[at : at + 1] = fields.values()

    @wraps(command)
    def run(**given: Any) -> None:
        reading = FileOptions(*map(given.pop, fields))
        command(**given, reading=reading)

    vars(run)["__signature__"] = own.replace(parameters=parameters)
    return run


def read_path(path: Path, reading: FileOptions) -> "ParsedPlan":
    from npi.formats.input_file import InputFile
    from npi.services.imports.files import options_for, read_file

    options = options_for(path, reading.start, reading.strict, reading.encoding)
    if layout := reading.layout:
        from npi.formats.table_layout import Layout
        from npi.formats.validation import validated

        options = options.laid_out(validated(Layout, layout))
    parsed = read_file(InputFile.of_path(path, reading.encoding), options)
    if parsed.stored_dates:
        from npi.services.imports.report import import_report

        tell_report(import_report(parsed))
    else:
        tell(*parsed.diagnostics)
    return parsed


def mapping(column: list[str] | None) -> dict[str, str]:
    headers = {}
    for each in column or ():
        field, equals, header = each.partition("=")
        if not equals:
            raise typer.BadParameter(
                f'"{each}" has no "=". Write it like "duration=Days".', param_hint="--column"
            )
        headers[field.strip()] = header.strip()
    return headers


def tell_report(report: "ImportReport") -> None:
    from npi.reports.text.imports import agreement_sentence, difference_note, read_sentence

    tell(*report.diagnostics)
    tell(*(difference_note(each, report.place_of(each.task.id)) for each in report.agreement.differences))
    if report.format:
        tell(read_sentence(report.format, report.tasks, report.summaries, report.links))
    if report.agreement.compared:
        tell(agreement_sentence(report.agreement))
