"""A set of supposed changes. It never alters the plan unless it is adopted."""

from datetime import datetime

from pydantic import Field

from npi.model.base import Frozen, Id, Ids
from npi.model.duration import Length
from npi.model.plan import Links, ServerSupply


class Scenario(Frozen):
    """The keys of each mapping are task ids."""

    estimates: dict[Id, Length] = Field(default_factory=dict)
    late: dict[Id, Length] = Field(default_factory=dict)
    """How much later it finishes. It may also name a criterion's, sign-off's or veto's node."""
    link: dict[Id, Links] = Field(default_factory=dict)
    """Links that it gains. Each replaces any other from the same predecessor."""
    unlink: dict[Id, Ids] = Field(default_factory=dict)
    """Predecessors that it no longer waits for."""
    drop: Ids = ()
    """Tasks that are not done at all. Their successors still wait for their predecessors."""
    servers: tuple[ServerSupply, ...] = ()
    """Each sets its pool's total from that day on, in place of the deliveries planned from then."""
    fail: Ids = ()
    """Criteria that fail."""

    @property
    def changes(self) -> list[str]:
        """In words."""
        return [
            *(f"{task} takes {estimate}" for task, estimate in self.estimates.items()),
            *(f"{task} is {delay} late" for task, delay in self.late.items()),
            *(f"{task} waits for {link}" for task, links in self.link.items() for link in links),
            *(f"{task} does not wait for {name}" for task, names in self.unlink.items() for name in names),
            *(f"{task} is dropped" for task in self.drop),
            *(f"{each.count} {each.pool} from {each.since}" for each in self.servers),
            *(f"{criterion} fails" for criterion in self.fail),
        ]


class SavedScenario(Frozen):
    name: Id
    author: str
    time: datetime
    scenario: Scenario
