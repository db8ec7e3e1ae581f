"""Who may see a program."""

from dataclasses import dataclass

from propcache.api import cached_property

from npi.model.program import Program
from npi.services.access import is_operators_token, named_outside_tasks, people_of
from npi.services.context import Caller


@dataclass(frozen=True)
class Audience:
    """Looks through the program at most once, however often it is asked."""

    program: Program
    delegates: tuple[str, ...]

    def admits(self, caller: Caller) -> bool:
        if caller.program not in (None, self.program.id):
            return False
        if caller.operator or caller.administrator or is_operators_token(caller):
            return True
        # Most people are found without a walk through the tasks.
        return caller.name in self._outside_tasks or caller.name in self._people

    @cached_property
    def _outside_tasks(self) -> set[str]:
        return {*named_outside_tasks(self.program), *self.delegates}

    @cached_property
    def _people(self) -> set[str]:
        return people_of(self.program)
