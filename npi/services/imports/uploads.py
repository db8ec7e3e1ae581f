"""Reads an uploaded file with the options and column mapping of its last import."""

from dataclasses import dataclass, field, replace
from pathlib import PurePath

from propcache.api import cached_property

from npi.formats.input_file import InputFile
from npi.formats.parsed_plan import ParsedPlan, PlanOptions
from npi.formats.plans import is_table
from npi.formats.plans.joining import ImportOptions
from npi.formats.plans.names import label
from npi.formats.plans.table.fields import FIELDS
from npi.formats.plans.table.reader import matched_sheet
from npi.formats.program_file.recognition import is_program_file
from npi.formats.registers.deliveries import delivery_ids
from npi.formats.registers.workbook import Workbook, split_workbook
from npi.model.diagnostics import InputError
from npi.model.program.program import Program
from npi.services.auth.permissions import Forbidden, require_tpm
from npi.services.imports.bases import Base, Bases
from npi.services.imports.files import options_for, read_file
from npi.services.state.context import Context
from npi.services.state.transaction import ProgramTransaction, read_program

_SAMPLE_ROWS = 5


@dataclass(frozen=True)
class Upload:
    source: InputFile
    how: ImportOptions = field(default_factory=ImportOptions)
    """What it leaves unset is as it was for the last import of this file."""
    options: PlanOptions = field(default_factory=lambda: options_for(None))
    skipped_sheets: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return label(PurePath(self.source.name).name.encode(errors="replace").decode())

    @cached_property
    def workbook(self) -> Workbook:
        return split_workbook(self.source, self.skipped_sheets)

    @property
    def plan(self) -> "Upload | None":
        """Without the sheets that hold lists. None if it has no other."""
        if (source := self.workbook.plan) is None:
            return None
        tables = (each.table for each in self.workbook.lists if each.kind == "deliveries")
        elsewhere = frozenset[str]().union(*map(delivery_ids, tables))
        return Upload(source, self.how, replace(self.options, elsewhere=elsewhere))


@dataclass(frozen=True)
class Columns:
    format: str
    headers: tuple[str, ...]
    sample: tuple[tuple[str, ...], ...]
    """The first rows."""
    mapping: dict[str, str]
    """The header that each field would be read from."""
    fields: tuple[str, ...] = FIELDS


def columns_of(context: Context, program_id: str, upload: Upload) -> Columns | None:
    """None if the file is not a table."""
    if is_program_file(upload.source) or not is_table(upload.source) or upload.plan is None:
        return None
    upload = upload.plan
    program, bases = _opened(context, program_id)
    for how in _ways_to_read(upload, bases.plans()):
        sheet, dialect = matched_sheet(upload.source, _plan_options(upload, program, how))
        if all(found.code != "unknown-column" for found in sheet.builder.diagnostics):
            break
    sample = tuple(tuple(sheet.cells_of(row)) for row in range(min(_SAMPLE_ROWS, len(sheet.lines))))
    return Columns(
        dialect.name, tuple(sheet.header), sample, {name: sheet.title(name) for name in sheet.places}
    )


def read_upload(context: Context, program_id: str, upload: Upload) -> tuple[ParsedPlan, ImportOptions]:
    """Outside any transaction, since a file may be slow to read."""
    program, bases = _opened(context, program_id)
    if is_program_file(upload.source):
        return read_file(upload.source, replace(upload.options, date_order=upload.how.date_order)), upload.how
    parsed, how = _read_plan(upload, program, _ways_to_read(upload, bases.plans()))
    # An export may be named like a plan that was imported with a prefix, which is not meant for it.
    if bases.is_revision(parsed.exported_from):
        ways = _ways_to_read(upload, bases.plans(exports=True))
        if ways[0] != how:
            return _read_plan(upload, program, ways)
    return parsed, how


def require_importer(tx: ProgramTransaction) -> None:
    """A program that names no TPM could otherwise never change, so its operator may stand in."""
    caller, program = tx.context.caller, tx.program
    if program.tpms or not (caller.operator or caller.administrator):
        require_tpm(caller, program, "revise it")
    elif not caller.name:
        raise Forbidden(f"{program.title} is already stored. Name the person who revises it with --as.")


def _opened(context: Context, program_id: str) -> tuple[Program, Bases]:
    with read_program(context, program_id) as tx:
        require_importer(tx)
        return tx.program, Bases(tx)


def _read_plan(
    upload: Upload, program: Program, ways: list[ImportOptions]
) -> tuple[ParsedPlan, ImportOptions]:
    """In the first way whose columns the file has."""
    *remembered, last = ways
    for how in remembered:
        try:
            return read_file(upload.source, _plan_options(upload, program, how)), how
        except InputError as error:
            if all(found.code not in ("unknown-column", "unknown-field") for found in error.diagnostics):
                raise
    return read_file(upload.source, _plan_options(upload, program, last)), last


def _plan_options(upload: Upload, program: Program, how: ImportOptions) -> PlanOptions:
    start = upload.options.start or program.start
    return replace(upload.options, start=start, joins=program, columns=how.columns, date_order=how.date_order)


def _ways_to_read(upload: Upload, earlier: list[Base]) -> list[ImportOptions]:
    """With each remembered mapping of columns that may serve, and last with none."""
    how = upload.how
    alike = [base.origin for base in earlier if how.prefix in (None, base.origin.prefix)]
    if named := next((origin for origin in alike if origin.file == upload.name), None):
        given = {key: value for key, value in how if value not in (None, {})}
        how, mappings = named.how.model_copy(update={"columns": {}} | given), [named.how.columns]
    else:
        others = (origin.how.columns for origin in alike if origin.prefix == (how.prefix or ""))
        # A mapping that only turns columns off would fit any file.
        mappings = [columns for columns in others if any(columns.values())]
    return [*(how.model_copy(update={"columns": each | how.columns}) for each in mappings if each), how]
