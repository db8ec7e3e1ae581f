"""What the units table and the evidence say about the fleet."""

from npi.model.fleet import Unit
from npi.services.evidence.overview import AsOf
from npi.services.state.context import Context
from npi.services.state.transaction import read_program


def list_units(context: Context, program_id: str, as_of: AsOf = None) -> list[Unit]:
    """In order of serial."""
    with read_program(context, program_id, as_of) as tx:
        return sorted(tx.units.at(tx.moment).units.values())
