"""Importing a file of bugs."""

from dataclasses import replace
from pathlib import PurePath

from npi.formats.input_file import InputFile
from npi.formats.plans.names import label
from npi.formats.registers.bugs import read_bug_file
from npi.model.dates import DateOrder
from npi.services.auth.permissions import require_any_owner
from npi.services.bugs.lists import take_file_bugs
from npi.services.bugs.recording import BugsOutcome
from npi.services.state.context import Context
from npi.services.state.transaction import read_program, write_program
from npi.services.text_validation import optional_text

_ACTION = "import bugs"


def import_bugs(
    context: Context,
    program_id: str,
    source: InputFile,
    reason: str = "",
    date_order: DateOrder | None = None,
    origin: str = "",
    preview: bool = False,
) -> BugsOutcome:
    """The file is the whole list of its origin. A `preview` stores nothing."""
    with read_program(context, program_id) as tx:
        require_any_owner(context.caller, tx.program, _ACTION)
        placing = tx.program.bugs.placing
    bugs, notes = read_bug_file(source, placing, date_order)
    name = label(optional_text(origin or PurePath(source.name.replace("\\", "/")).name, "name")) or "upload"
    with (read_program if preview else write_program)(context, program_id) as tx:
        require_any_owner(context.caller, tx.program, _ACTION)
        outcome = take_file_bugs(tx, name, bugs, optional_text(reason), named=bool(origin), preview=preview)
    return replace(outcome, diagnostics=(*notes, *outcome.diagnostics))
