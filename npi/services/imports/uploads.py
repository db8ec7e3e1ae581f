"""A file on its way into a program, read the way that it was last time."""

from dataclasses import dataclass, field, replace
from pathlib import PurePath

from npi.formats.plans import is_table
from npi.formats.plans.joining import Joining
from npi.formats.plans.names import label
from npi.formats.plans.table.fields import FIELDS
from npi.formats.plans.table.reader import matched_sheet
from npi.formats.program_file.recognition import is_program_file
from npi.formats.reading import PlanOptions, Reading
from npi.formats.source import Source
from npi.model.diagnostics import InputError
from npi.services.access import require_tpm
from npi.services.context import Context
from npi.services.files import options_for, read_file
from npi.services.imports.bases import Bases
from npi.services.records import Records, viewing

_SAMPLE_ROWS = 5


@dataclass(frozen=True)
class Upload:
    source: Source
    how: Joining = field(default_factory=Joining)
    """What it leaves unset is as it was for the last import of this file."""
    options: PlanOptions = field(default_factory=lambda: options_for(None))

    @property
    def name(self) -> str:
        return label(PurePath(self.source.name).name.encode(errors="replace").decode())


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
    if is_program_file(upload.source) or not is_table(upload.source):
        return None
    for _, options in _attempts(context, program_id, upload):
        sheet, dialect = matched_sheet(upload.source, options)
        if all(found.code != "unknown-column" for found in sheet.draft.diagnostics):
            break
    sample = tuple(tuple(sheet.cells_of(row)) for row in range(min(_SAMPLE_ROWS, len(sheet.lines))))
    return Columns(
        dialect.name, tuple(sheet.header), sample, {name: sheet.title(name) for name in sheet.places}
    )


def read_upload(context: Context, program_id: str, upload: Upload) -> tuple[Reading, Joining]:
    """Outside any transaction, since a file may be slow to read."""
    *remembered, (how, options) = _attempts(context, program_id, upload)
    for each, their_options in remembered:
        try:
            return read_file(upload.source, their_options), each
        except InputError as error:
            if all(found.code not in ("unknown-column", "unknown-field") for found in error.diagnostics):
                raise
    return read_file(upload.source, options), how


def require_importer(records: Records) -> None:
    """A program that names no TPM could otherwise never change, so its operator may stand in."""
    caller, program = records.context.caller, records.program
    if program.tpms or not caller.name or not (caller.operator or caller.administrator):
        require_tpm(caller, program, "revise it")


def _attempts(context: Context, program_id: str, upload: Upload) -> list[tuple[Joining, PlanOptions]]:
    """With each remembered mapping that may serve, and last with none."""
    with viewing(context, program_id) as records:
        require_importer(records)
        program, bases = records.program, Bases(records)
    if is_program_file(upload.source):
        return [(upload.how, replace(upload.options, date_order=upload.how.date_order))]
    given = {key: value for key, value in upload.how if value not in (None, {})}
    named = bases.named(upload.name, upload.how.prefix)
    how = named.origin.how.model_copy(update={"columns": {}} | given) if named else upload.how
    others = (base for base in bases.plans if (base.origin.how.prefix or "") == (how.prefix or ""))
    # A mapping that only turns columns off would fit any file.
    mappings = (
        [named.origin.how.columns]
        if named
        else [b.origin.how.columns for b in others if any(b.origin.how.columns.values())]
    )
    ways = [*(how.model_copy(update={"columns": each | how.columns}) for each in mappings if each), how]
    options = replace(upload.options, start=program.start, joins=program, date_order=how.date_order)
    return [(way, replace(options, columns=way.columns)) for way in ways]
