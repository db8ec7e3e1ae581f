"""Who may see a program."""

from dataclasses import dataclass
from functools import cached_property

from npi.model.program import Program
from npi.services.access import may_view, people_of
from npi.services.context import Caller


@dataclass(frozen=True)
class Audience:
    """As `may_view`, but looks through the tasks for their owners only once, however often it is asked."""

    program: Program
    delegates: tuple[str, ...]

    def admits(self, caller: Caller) -> bool:
        without_tasks = self.program.model_copy(update={"tasks": ()})
        return may_view(caller, without_tasks, self.delegates) or may_view(
            caller, without_tasks, self._people
        )

    @cached_property
    def _people(self) -> set[str]:
        return people_of(self.program)
