"""`npi init`, `load`, `import` and `export`: programs and plans to and from files."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from npi.cli.inputs.goal import FileOrProgram, names_a_file
from npi.cli.inputs.plan import (
    NO_OPTIONS,
    Columns,
    FileOptions,
    HeaderRow,
    Sheet,
    SkipRows,
    Strict,
    Unit,
    read_path,
    tell_report,
    with_file_options,
)
from npi.cli.options import (
    PLAN_PANEL,
    As,
    AsOf,
    DateOrder,
    Encoding,
    File,
    OptionalAs,
    ProgramId,
    Reason,
    Start,
    operator,
)
from npi.cli.output import say, tell
from npi.model.diagnostics import Diagnostic, InputError, Refused
from npi.model.formatting import format_date, pluralize

if TYPE_CHECKING:
    from npi.formats.merge.outcome import Choices, Outcome
    from npi.services.imports.merging import Imported


commands = typer.Typer()

Preview = Annotated[bool, typer.Option("--preview", help="Show what would change, and change nothing.")]
Take = Annotated[
    list[str] | None, typer.Option(metavar="KEY|all", help="Settle a conflict as the file has it.")
]
Keep = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KEY|TASK|all", help="Settle a conflict as the tool has it, or keep a missing task."
    ),
]
Retire = Annotated[
    list[str] | None, typer.Option(metavar="TASK|all", help="Remove a task that the file lacks.")
]
SkipSheet = Annotated[list[str] | None, typer.Option(metavar="NAME", help="Leave out a workbook's sheet.")]
_MAX_NEW_TASKS_SHOWN = 20

Output = Annotated[
    Path,
    typer.Option(
        "--output", "-o", metavar="FILE", help="Ends in .xml (MS Project), .xlsx, .csv, .yaml or .json."
    ),
]


@commands.command(rich_help_panel=PLAN_PANEL)
def init(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Where to write it.")] = Path("program.yaml"),
) -> None:
    """Write a commented program file to begin from, and its JSON Schema for editors."""
    import json

    from npi.formats.starter import program_file_schema, starter_program

    schema = file.parent / "program.schema.json"
    try:
        with file.open("x", encoding="utf-8") as written:
            written.write(f"# yaml-language-server: $schema={schema.name}\n{starter_program(date.today())}")
        schema.write_text(json.dumps(program_file_schema(), indent=1), encoding="utf-8")
    except OSError as error:
        message = f"It cannot be written: {error.strerror}"
        raise InputError(
            Diagnostic("unwritable", message, "Name another file.", str(error.filename))
        ) from None
    say(f"Wrote {file} and {schema}. Edit the first, then run: npi load {file}")


@commands.command(rich_help_panel=PLAN_PANEL)
def load(
    file: File,
    user: OptionalAs = None,
    reason: Reason = "",
    preview: Preview = False,
    take: Take = None,
    keep: Keep = None,
    retire: Retire = None,
    start: Start = None,
    strict: Strict = False,
    column: Columns = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
    skip_sheet: SkipSheet = None,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    skip_rows: SkipRows = None,
    unit: Unit = None,
) -> None:
    """Store a program, or its next revision."""
    from npi.formats.input_file import InputFile
    from npi.formats.plans.joining import ImportOptions
    from npi.formats.validation import validated
    from npi.services.imports.files import options_for
    from npi.services.imports.loading import load_file
    from npi.services.imports.uploads import Upload

    reading = FileOptions(start, strict, column, date_order, encoding, sheet, header_row, skip_rows, unit)
    how = validated(ImportOptions, reading.layout)
    upload = Upload(
        InputFile.of_path(file, encoding),
        how,
        options_for(file, start, strict, encoding),
        tuple(skip_sheet or ()),
    )
    _show(load_file(operator(user), upload, _choices(take, keep, retire), reason, preview), preview)


@commands.command("import", rich_help_panel=PLAN_PANEL)
def import_plan(
    program: ProgramId,
    file: File,
    user: As,
    prefix: Annotated[str | None, typer.Option(metavar="TEXT", help="Put before each of its ids.")] = None,
    axis: Annotated[str | None, typer.Option(metavar="AXIS", help="For its tasks that name no axis.")] = None,
    phase: Annotated[
        str | None, typer.Option(metavar="PHASE", help="For its tasks that name no phase.")
    ] = None,
    reason: Reason = "",
    preview: Preview = False,
    take: Take = None,
    keep: Keep = None,
    retire: Retire = None,
    strict: Strict = False,
    column: Columns = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
    skip_sheet: SkipSheet = None,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    skip_rows: SkipRows = None,
    unit: Unit = None,
) -> None:
    """Merge a plan, and the lists in its workbook, into a stored program. Edits made in the tool survive."""
    from npi.formats.input_file import InputFile
    from npi.formats.plans.joining import ImportOptions
    from npi.formats.validation import validated
    from npi.services.imports.files import options_for
    from npi.services.imports.merging import Imported, apply_import, preview_import
    from npi.services.imports.uploads import Upload

    reading = FileOptions(None, strict, column, date_order, encoding, sheet, header_row, skip_rows, unit)
    how = {"prefix": prefix, "axis": axis, "phase": phase} | reading.layout
    source = InputFile.of_path(file, encoding)
    upload = Upload(
        source,
        validated(ImportOptions, how),
        options_for(file, None, strict, encoding),
        tuple(skip_sheet or ()),
    )
    context, choices = operator(user), _choices(take, keep, retire)
    if preview:
        _show(Imported(preview_import(context, program, upload, choices), None), preview)
    else:
        _show(apply_import(context, program, upload, choices, reason=reason), preview)


def _choices(take: list[str] | None, keep: list[str] | None, retire: list[str] | None) -> "Choices":
    from npi.formats.merge.outcome import Choices

    return Choices(frozenset(take or ()), frozenset(keep or ()), frozenset(retire or ()))


def _show(imported: "Imported", only_preview: bool) -> None:
    preview, revision = imported.preview, imported.revision
    tell_report(preview.report)
    _show_outcome(preview.outcome)
    for each in preview.lists:
        tell(*each.diagnostics)
        say(f'Sheet "{each.sheet}" ({each.kind}): {each.summary}')
    if preview.finish and preview.finish[0].date() != preview.finish[1].date():
        say(
            f"This moves the finish of its work from {format_date(preview.finish[0])} to "
            f"{format_date(preview.finish[1])}."
        )
    if only_preview:
        for line in preview.waiting:
            say(f"It would only be proposed, and wait for {line}.")
        say(f"This is a preview: nothing in {preview.program_id} has changed.")
    elif revision is None:
        raise Refused(
            f"Nothing was stored, because of {pluralize(len(preview.outcome.unsettled), 'conflict')}. Settle "
            "each with --take KEY (the file's value) or --keep KEY (the tool's); KEY may be `all`."
        )
    elif revision.waiting:
        raise Refused(revision.sentence(preview.program_id))
    else:
        say(revision.sentence(preview.program_id))


def _show_outcome(outcome: "Outcome") -> None:
    from npi.reports.text.imports import change_line, conflict_line, missing_line

    new = [each for each in outcome.changes if each.action == "add" and each.path[:-1] == ("tasks",)]
    hidden = {change.path for change in new[_MAX_NEW_TASKS_SHOWN:]}
    lines = [change_line(change) for change in outcome.changes if change.path not in hidden]
    if hidden:
        lines.append(f"+ {pluralize(len(hidden), 'more task')}")
    for line in (*lines, *map(conflict_line, outcome.conflicts), *map(missing_line, outcome.missing)):
        say(line)
    if outcome.kept_edits:
        say(f"Kept from the tool: {pluralize(outcome.kept_edits, 'edit')}.")
    if any(task.state == "proposed" for task in outcome.missing):
        say("Missing tasks stay in the plan until you choose: --retire TASK, --retire all, or --keep TASK.")


@commands.command(rich_help_panel=PLAN_PANEL)
@with_file_options
def export(
    subject: FileOrProgram, output: Output, as_of: AsOf = None, reading: FileOptions = NO_OPTIONS
) -> None:
    """Write a plan for MS Project or a spreadsheet, or as a program file."""
    from npi.services.imports.exports import export_file, export_program
    from npi.services.imports.files import write_file

    if names_a_file(subject):
        if output.resolve() == Path(subject).resolve():
            raise typer.BadParameter(
                "That is the file being read. Choose another name.", param_hint="--output"
            )
        data = export_file(read_path(Path(subject), reading), output.suffix, as_of)
    else:
        data = export_program(operator(), subject, output.suffix, as_of)
    write_file(output, data)
    say(f"Wrote {output}.")
