"""Loading a file as a program, or as its next revision."""

from collections.abc import Iterator
from contextlib import contextmanager

from npi.formats.merge.outcome import Choices, Outcome
from npi.formats.parsed_plan import ParsedPlan
from npi.formats.plans.joining import ImportOptions
from npi.formats.plans.names import file_stem, slug
from npi.formats.program_file.recognition import is_program_file
from npi.model.diagnostics import Refused
from npi.model.formatting import truncated_list
from npi.schedule.network.ordering import CycleError
from npi.services.imports.bases import Bases, Origin
from npi.services.imports.files import placed_cycles, read_file
from npi.services.imports.merging import (
    NO_CHOICES,
    Imported,
    Preview,
    PreviewEnded,
    apply_import,
    preview_import,
    store_parsed,
    with_lists,
    with_sheet_notes,
)
from npi.services.imports.plan_sides import stated_tree
from npi.services.imports.report import import_report
from npi.services.imports.uploads import Upload, to_remember
from npi.services.plans.revisions import Revision, creating
from npi.services.state.context import Context
from npi.services.state.transaction import ProgramTransaction, write_program
from npi.store.programs import program_ids


def load(context: Context, parsed: ParsedPlan, reason: str = "") -> Revision:
    """For a program file that has been read. Conflicts refuse it, and tasks that it lacks are kept."""
    if not _is_stored(context, parsed.program.id):
        with _creating(context, parsed, reason) as tx:
            return Revision(tx.revised.revision)
    with write_program(context, parsed.program.id) as tx:
        imported = store_parsed(tx, parsed, parsed.program.id, ImportOptions(), NO_CHOICES, reason)
    if imported.revision is None:
        keys = truncated_list([conflict.key for conflict in imported.preview.outcome.unsettled])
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
    plan = upload.plan or upload
    options = plan.options.laid_out(upload.how)
    parsed = read_file(upload.source, options) if is_program_file(upload.source) else None
    program_id = parsed.program.id if parsed else slug(file_stem(upload.source.name))
    if _is_stored(context, program_id):
        if only_preview:
            return Imported(preview_import(context, program_id, upload, choices), None)
        return apply_import(context, program_id, upload, choices, reason=reason)
    if upload.plan is None:
        raise upload.source.error(
            "no-tasks", "No sheet holds a plan", "Import it into a program that is stored."
        )
    parsed, how = to_remember(parsed or read_file(plan.source, options), upload.how)
    preview = Preview(program_id, 0, import_report(parsed), Outcome())
    if only_preview and not upload.workbook.lists:
        return Imported(with_sheet_notes(preview, upload), None)
    origin = None if parsed.stated is None else Origin(file=upload.name, whole=True, how=how)
    try:
        with _creating(context, parsed, reason, origin) as tx:
            created = Imported(preview, Revision(tx.revised.revision))
            imported = with_lists(tx, upload, created, reason, parsed.outside_links)
            if only_preview:
                raise PreviewEnded(imported)
            return imported
    except PreviewEnded as ended:
        return ended.imported


def _is_stored(context: Context, program_id: str) -> bool:
    with context.store.reading() as session:
        return program_id in program_ids(session)


@contextmanager
def _creating(
    context: Context, parsed: ParsedPlan, reason: str, origin: Origin | None = None
) -> Iterator[ProgramTransaction]:
    """A plan names no people, so whoever loads it is its TPM."""
    program, name = parsed.program, context.caller.name
    if parsed.stated is not None and name:
        program = program.model_copy(update={"tpms": (name,)})
    try:
        with creating(context, program, reason) as tx:
            if origin:
                Bases(tx).put(origin, stated_tree(parsed, parsed.program.tasks), None)
            yield tx
    except CycleError as error:
        raise placed_cycles(parsed.place_of, error) from None
