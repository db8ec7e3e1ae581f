"""Reads an uploaded file with the options and column mapping of its last import."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from propcache.api import cached_property

from npi.formats.input_file import InputFile
from npi.formats.parsed_plan import ParsedPlan, PlanOptions
from npi.formats.plans.joining import ImportOptions
from npi.formats.plans.names import label
from npi.formats.program_file.recognition import is_program_file
from npi.formats.registers.deliveries import delivery_ids
from npi.formats.registers.workbook import Workbook, split_workbook
from npi.formats.table_layout import Layout
from npi.model.diagnostics import InputError
from npi.model.program.program import Program
from npi.services.auth.permissions import Forbidden, require_tpm
from npi.services.imports.bases import Base, Bases
from npi.services.imports.files import options_for, read_file
from npi.services.imports.sheet_views import SheetView, sheet_view
from npi.services.state.context import Context
from npi.services.state.transaction import ProgramTransaction, read_program

_MISFITS = ("unknown-column", "unknown-field", "unknown-sheet", "unknown-header")
"""What was said of an earlier file does not fit this one."""
_OF_ONE_SHEET = ("columns", "sheet", "header_row", "skip_rows", "unit")


@dataclass(frozen=True)
class Upload:
    source: InputFile
    how: ImportOptions = field(default_factory=ImportOptions)
    """What it leaves unset is as it was for the last import of this file."""
    options: PlanOptions = field(default_factory=lambda: options_for(None))
    skipped_sheets: tuple[str, ...] = ()
    whole_layout: bool = False
    """`how` says all there is to say about the table, so no earlier answer is added to it."""

    @property
    def name(self) -> str:
        return label(PurePath(self.source.name).name.encode(errors="replace").decode())

    @cached_property
    def workbook(self) -> Workbook:
        return split_workbook(self.source, self.skipped_sheets, self.how.sheet)

    @property
    def plan(self) -> "Upload | None":
        """Without the sheets that hold lists. None if it has no other."""
        if (source := self.workbook.plan) is None:
            return None
        tables = (each.table for each in self.workbook.lists if each.kind == "deliveries")
        elsewhere = frozenset[str]().union(*map(delivery_ids, tables))
        return Upload(
            source, self.how, replace(self.options, elsewhere=elsewhere), whole_layout=self.whole_layout
        )


def sheet_of(context: Context, program_id: str, upload: Upload) -> SheetView | None:
    """None if the file is not a table."""
    if upload.plan is None:
        return None
    upload = upload.plan
    program, bases = _opened(context, program_id)
    *remembered, last = _ways_to_read(upload, bases.plans())
    for how in remembered:
        with suppress(InputError):
            view = sheet_view(upload.source, _plan_options(upload, program, how), _layout(how))
            if view is None or all(found.code not in _MISFITS for found in view.questions):
                return view
    return sheet_view(upload.source, _plan_options(upload, program, last), _layout(last))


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
    """In the first way that fits the file."""
    *remembered, last = ways
    for how in remembered:
        try:
            return to_remember(read_file(upload.source, _plan_options(upload, program, how)), how)
        except InputError as error:
            if all(found.code not in _MISFITS for found in error.diagnostics):
                raise
    return to_remember(read_file(upload.source, _plan_options(upload, program, last)), last)


def to_remember(parsed: ParsedPlan, how: ImportOptions) -> tuple[ParsedPlan, ImportOptions]:
    return parsed, how.model_copy(update=parsed.rows_by_text)


def _plan_options(upload: Upload, program: Program, how: ImportOptions) -> PlanOptions:
    return replace(upload.options.laid_out(how), start=upload.options.start or program.start, joins=program)


def _layout(how: ImportOptions) -> Layout:
    return Layout.model_construct(**{key: getattr(how, key) for key in Layout.model_fields})


def _ways_to_read(upload: Upload, earlier: list[Base]) -> list[ImportOptions]:
    """With each remembered layout that may serve, and last with none."""
    how = upload.how
    alike = [base.origin for base in earlier if how.prefix in (None, base.origin.prefix)]
    if named := next((origin for origin in alike if origin.file == upload.name), None):
        given = {key: value for key, value in how if value not in (None, {}) or key in _OF_ONE_SHEET}
        given |= dict(_layout(how)) if upload.whole_layout else {}
        how, layouts = named.how.model_copy(update=given), [named.how]
    else:
        others = (origin.how for origin in alike if origin.prefix == (how.prefix or ""))
        # A mapping that only turns columns off would fit any file.
        layouts = [each for each in others if any(each.columns.values()) or each.header_row]
    if upload.whole_layout:
        return [how]
    return [*(way for each in layouts for way in _with_earlier(how, each) if way != how), how]


def _with_earlier(how: ImportOptions, earlier: Layout) -> Iterator[ImportOptions]:
    """The new answers on top of the earlier ones. The sheet may have been renamed since."""
    if how.sheet not in (None, earlier.sheet):
        return
    added = {
        "columns": earlier.columns | how.columns,
        "sheet": earlier.sheet,
        "header_row": how.header_row or earlier.header_row,
        "skip_rows": (() if "none" in how.skip_rows else earlier.skip_rows) + how.skip_rows,
        "unit": how.unit or earlier.unit,
    }
    yield how.model_copy(update=added)
    if earlier.sheet and not how.sheet:
        yield how.model_copy(update=added | {"sheet": None})
