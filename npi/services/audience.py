"""Who may see a program."""

from dataclasses import dataclass
from functools import cached_property

from npi.model.program import Program
from npi.services.access import may_view, people_of
from npi.services.context import Caller


@dataclass(frozen=True)
class Audience:
    """It walks through the tasks at most once, however often it is asked."""

    program: Program
    delegates: tuple[str, ...]

    def admits(self, caller: Caller) -> bool:
        settings = self.program.model_copy(update={"tasks": ()})
        return may_view(caller, settings, self.delegates) or may_view(caller, settings, self._people)

    @cached_property
    def _people(self) -> set[str]:
        return people_of(self.program)
