"""Reading the FILE of a command."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from npi.cli.options import Encoding, Start
from npi.cli.output import tell

if TYPE_CHECKING:
    from npi.formats.parsed_plan import ParsedPlan
    from npi.model import dates
    from npi.services.imports.report import ImportReport


class Order(StrEnum):
    dmy = "dmy"
    mdy = "mdy"
    ymd = "ymd"


Strict = Annotated[bool, typer.Option("--strict", help="Refuse a file with rows that cannot be used whole.")]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="FIELD=HEADER", help="Read a field from that column. Repeatable."),
]
DateOrder = Annotated[Order | None, typer.Option("--date-order", help="Settles dates such as 03/04/2027.")]


class FileOptions(NamedTuple):
    """The options of every command that reads a plan."""

    start: Start = None
    strict: Strict = False
    column: Columns = None
    date_order: DateOrder = None
    encoding: Encoding = None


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

    start, strict, column, date_order, encoding = reading
    options = replace(
        options_for(path, start, strict, encoding), columns=mapping(column), date_order=order(date_order)
    )
    parsed = read_file(InputFile.of_path(path, encoding), options)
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


def order(date_order: Order | None) -> "dates.DateOrder | None":
    return date_order.value if date_order else None


def tell_report(report: "ImportReport") -> None:
    from npi.reports.text.imports import agreement_sentence, difference_note, read_sentence

    tell(*report.diagnostics)
    tell(*(difference_note(each, report.place_of(each.task.id)) for each in report.agreement.differences))
    if report.format:
        tell(read_sentence(report.format, report.tasks, report.summaries, report.links))
    if report.agreement.compared:
        tell(agreement_sentence(report.agreement))
