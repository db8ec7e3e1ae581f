"""A program's bugs, as commands, routes, pages and packs show them."""

from npi.gating.bugs.register import BugRegister, bug_register
from npi.services.evidence.overview import AsOf
from npi.services.state.context import Context
from npi.services.state.transaction import read_program


def list_bugs(context: Context, program_id: str, as_of: AsOf = None) -> BugRegister:
    with read_program(context, program_id, as_of) as tx:
        return bug_register(tx.evaluator())
