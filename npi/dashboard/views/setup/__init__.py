"""The Set-up page: creating and configuring a program."""

from collections.abc import Callable

from npi.dashboard import query_params
from npi.dashboard.context import PageContext
from npi.dashboard.views.setup import criteria, new_program, people, plan_import, structure


def show(page: PageContext) -> None:
    of_the_program: dict[str, Callable[[PageContext], None]] = {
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
    query_params.tabs(page, (of_the_program if page.program_id else {}) | of_the_site)
