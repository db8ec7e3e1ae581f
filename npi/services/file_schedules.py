"""The schedule of a file."""

from datetime import date, datetime

from npi.formats.reading import Reading
from npi.model.nodes import RESERVED_PREFIXES
from npi.model.program import Program
from npi.schedule.ordering import CycleError
from npi.schedule.schedule import Schedule, schedule_plan
from npi.services.files import placed_cycles


def schedule_file(reading: Reading, as_of: date | None = None) -> Schedule:
    """Pinned dates hold, as in MS Project. Gates take part if the file uses them."""
    program = reading.program
    if isinstance(as_of, datetime) and as_of.tzinfo:
        as_of = as_of.astimezone(program.zone).replace(tzinfo=None)
    try:
        return _with_gates(program, as_of) if _uses_gates(program) else schedule_plan(program, as_of)
    except CycleError as error:
        raise placed_cycles(reading, error) from None


def _with_gates(program: Program, as_of: date | None) -> Schedule:
    from npi.gating.standing import unjudged
    from npi.readiness.assessment import assess

    return assess(program, unjudged(program), as_of, pins_hold=True).schedule


def _uses_gates(program: Program) -> bool:
    if program.criteria or any(task.phase for task in program.tasks):
        return True
    predecessors = {link.predecessor for task in program.tasks for link in task.after}
    return any(name.startswith(RESERVED_PREFIXES) for name in predecessors)
