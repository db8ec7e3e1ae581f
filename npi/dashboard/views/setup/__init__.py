"""Starting a program and shaping it, with no shell and no YAML."""

from collections.abc import Callable

from npi.dashboard import address
from npi.dashboard.views.setup import criteria, new_program, people, plan_import, structure
from npi.dashboard.visit import Visit


def show(visit: Visit) -> None:
    of_the_program: dict[str, Callable[[Visit], None]] = {
        "Program": structure.show_program,
        "Import": plan_import.show,
        "Axes": structure.show_axes,
        "Criteria": criteria.show,
        "Groups": structure.show_groups,
        "Fleet": structure.show_fleet,
    }
    of_the_site = {
        "New program": new_program.show,
        "People": people.show_people,
        "Tokens": people.show_tokens,
    }
    address.tabs(visit, (of_the_program if visit.program_id else {}) | of_the_site)
