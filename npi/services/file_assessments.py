"""The assessment of a file, which holds no evidence and no decisions."""

from datetime import date

from npi.formats.reading import Reading
from npi.gating.standing import unjudged
from npi.readiness.assessment import Assessment, assess
from npi.schedule.ordering import CycleError
from npi.services.files import placed_cycles


def assess_file(reading: Reading, as_of: date | None = None) -> Assessment:
    """As in any forecast, links push pinned dates: a pin must not hide a slip."""
    program = reading.program
    try:
        return assess(program, unjudged(program), program.local(as_of) if as_of else None)
    except CycleError as error:
        raise placed_cycles(reading.place_of, error) from None
