"""Loading a file as a program, or as its next revision."""

from npi.formats.reading import Reading
from npi.schedule.ordering import CycleError
from npi.services.access import require_tpm
from npi.services.context import Context
from npi.services.files import placed_cycles
from npi.services.records import changing, visible_programs
from npi.services.revisions import Revision, create_program, revise


def load(context: Context, reading: Reading, reason: str = "") -> Revision:
    program = reading.program
    try:
        if all(stored.id != program.id for stored in visible_programs(context)):
            return create_program(context, program, reason)
        with changing(context, program.id) as records:
            require_tpm(context.caller, records.program, "revise it")
            return revise(records, program, reason)
    except CycleError as error:
        raise placed_cycles(reading, error) from None
