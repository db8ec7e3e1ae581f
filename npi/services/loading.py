"""Loading a file as a program, or as its next revision."""

from dataclasses import replace

from npi.formats.merge.outcome import Choices, Outcome
from npi.formats.plans.joining import Joining
from npi.formats.plans.names import file_stem, slug
from npi.formats.program_file.recognition import is_program_file
from npi.formats.reading import Reading
from npi.model.diagnostics import Refused
from npi.model.wording import some
from npi.schedule.ordering import CycleError
from npi.services.context import Context
from npi.services.files import placed_cycles, read_file
from npi.services.import_report import import_report
from npi.services.imports.bases import Bases, Origin
from npi.services.imports.merging import NO_CHOICES, Imported, Preview, preview_reading, store_reading
from npi.services.imports.plan_sides import stated_tree
from npi.services.imports.uploads import Upload, read_upload
from npi.services.records import changing, viewing
from npi.services.revisions import Revision, creating
from npi.store.programs import program_ids


def load(context: Context, reading: Reading, reason: str = "") -> Revision:
    """For a program file that has been read. Conflicts refuse it, and tasks that it lacks are kept."""
    if not _is_stored(context, reading.program.id):
        return _create(context, reading, reason)
    with changing(context, reading.program.id) as records:
        imported = store_reading(records, reading, reading.program.id, Joining(), NO_CHOICES, reason)
    if imported.revision is None:
        keys = some([conflict.key for conflict in imported.preview.outcome.unsettled])
        raise Refused(
            f"Both the file and the tool have changed {keys}. Import the file, to choose between them."
        )
    return imported.revision


def load_file(
    context: Context,
    upload: Upload,
    choices: Choices = NO_CHOICES,
    reason: str = "",
    only_preview: bool = False,
) -> Imported:
    """A plan's program takes its id from the file's name."""
    options = replace(upload.options, columns=upload.how.columns, date_order=upload.how.date_order)
    reading = read_file(upload.source, options) if is_program_file(upload.source) else None
    program_id = reading.program.id if reading else slug(file_stem(upload.source.name))
    if _is_stored(context, program_id):
        reading, how = (reading, upload.how) if reading else read_upload(context, program_id, upload)
        if only_preview:
            with viewing(context, program_id) as records:
                return Imported(preview_reading(records, reading, upload.name, how, choices), None)
        with changing(context, program_id) as records:
            return store_reading(records, reading, upload.name, how, choices, reason)
    reading = reading or read_file(upload.source, options)
    preview = Preview(program_id, 0, import_report(reading), Outcome())
    if only_preview:
        return Imported(preview, None)
    origin = None if reading.stated is None else Origin(file=upload.name, whole=True, how=upload.how)
    return Imported(preview, _create(context, reading, reason, origin))


def _is_stored(context: Context, program_id: str) -> bool:
    with context.store.reading() as session:
        return program_id in program_ids(session)


def _create(context: Context, reading: Reading, reason: str, origin: Origin | None = None) -> Revision:
    """A plan names no people, so whoever loads it is its TPM."""
    program, name = reading.program, context.caller.name
    if reading.stated is not None and name:
        program = program.model_copy(update={"tpms": (name,)})
    try:
        with creating(context, program, reason) as records:
            if origin:
                Bases(records).put(origin, stated_tree(reading, reading.program.tasks), None)
            return Revision(records.revised.revision)
    except CycleError as error:
        raise placed_cycles(reading.place_of, error) from None
