"""Scheduling and assessing a file, which holds no evidence and no decisions."""

from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING

from npi.formats.parsed_plan import ParsedPlan
from npi.model.diagnostics import NotFound
from npi.model.program.program import Program
from npi.schedule.cpm.schedule import Schedule, schedule_plan
from npi.schedule.network.ordering import CycleError
from npi.services.imports.files import placed_cycles

if TYPE_CHECKING:
    from npi.readiness.assessment import Assessment


def schedule_file(parsed: ParsedPlan, as_of: date | None = None) -> Schedule:
    """Pinned dates hold, as in MS Project. Gates take part if the file uses them."""
    program = parsed.program
    try:
        return _schedule(program, program.local(as_of) if as_of else None)
    except CycleError as error:
        raise placed_cycles(parsed.place_of, error) from None


def _schedule(program: Program, as_of: date | None) -> Schedule:
    if not program.criteria and not any(task.phase for task in program.tasks):
        with suppress(NotFound):  # a link that names no task names a gate or an axis exit
            return schedule_plan(program, as_of)
    return _assess(program, as_of, pins_hold=True).schedule


def _assess(program: Program, as_of: date | None, pins_hold: bool) -> "Assessment":
    # These are slow to import, and a plan with no gates needs neither.
    from npi.gating.gates.evaluation import without_evidence
    from npi.readiness.assessment import assess

    return assess(program, without_evidence(program), as_of, pins_hold=pins_hold)


def assess_file(parsed: ParsedPlan, as_of: date | None = None) -> "Assessment":
    """As in any forecast, links push pinned dates: a pin must not hide a slip."""
    program = parsed.program
    try:
        return _assess(program, program.local(as_of) if as_of else None, pins_hold=False)
    except CycleError as error:
        raise placed_cycles(parsed.place_of, error) from None
