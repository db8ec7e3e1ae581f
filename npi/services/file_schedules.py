"""The schedule of a file."""

from contextlib import suppress
from datetime import date

from npi.formats.reading import Reading
from npi.model.diagnostics import NotFound
from npi.model.program import Program
from npi.schedule.ordering import CycleError
from npi.schedule.schedule import Schedule, schedule_plan
from npi.services.files import placed_cycles


def schedule_file(reading: Reading, as_of: date | None = None) -> Schedule:
    """Pinned dates hold, as in MS Project. Gates take part if the file uses them."""
    program = reading.program
    try:
        return _schedule(program, program.local(as_of) if as_of else None)
    except CycleError as error:
        raise placed_cycles(reading.place_of, error) from None


def _schedule(program: Program, as_of: date | None) -> Schedule:
    if not program.criteria and not any(task.phase for task in program.tasks):
        with suppress(NotFound):  # a link that names no task names a gate or an axis exit
            return schedule_plan(program, as_of)
    from npi.gating.standing import unjudged
    from npi.readiness.assessment import assess

    return assess(program, unjudged(program), as_of, pins_hold=True).schedule
