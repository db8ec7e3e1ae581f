"""The schedule of a file."""

from datetime import date

from npi.formats.reading import Reading
from npi.gating.standing import unjudged
from npi.model.nodes import node_kind
from npi.model.program import Program
from npi.readiness.assessment import assess
from npi.schedule.ordering import CycleError
from npi.schedule.schedule import Schedule, schedule_plan
from npi.services.files import placed_cycles


def schedule_file(reading: Reading, as_of: date | None = None) -> Schedule:
    """Pinned dates hold, as in MS Project. Gates take part if the file uses them."""
    program = reading.program
    try:
        if _uses_gates(program):
            return assess(program, unjudged(program), as_of, pins_hold=True).schedule
        return schedule_plan(program, as_of)
    except CycleError as error:
        raise placed_cycles(reading, error) from None


def _uses_gates(program: Program) -> bool:
    return bool(program.criteria) or any(
        task.phase or any(node_kind(link.predecessor) != "task" for link in task.after)
        for task in program.tasks
    )
