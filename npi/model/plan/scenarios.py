"""A set of supposed changes. It never alters the plan unless it is adopted."""

from collections import defaultdict
from datetime import datetime
from typing import Any

from pydantic import Field

from npi.model.base import Frozen, Id, Ids
from npi.model.plan.duration import Length
from npi.model.plan.links import Link
from npi.model.plan.tasks import Links, ServerSupply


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

    def with_changes(self, other: "Scenario") -> "Scenario":
        """Both together. Where both change the same task, link or delivery, the other wins."""
        settled = {*other.estimates, *other.late, *other.drop}
        return Scenario(
            estimates={task: v for task, v in self.estimates.items() if task not in settled}
            | other.estimates,
            late={task: v for task, v in self.late.items() if task not in settled} | other.late,
            drop=(*(task for task in self.drop if task not in settled), *other.drop),
            servers=tuple(
                {(each.pool, each.since): each for each in (*self.servers, *other.servers)}.values()
            ),
            fail=tuple(dict.fromkeys((*self.fail, *other.fail))),
            **_link_changes(self, other),
        )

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


def _link_changes(*scenarios: Scenario) -> dict[str, Any]:
    """The last change to each link wins. Unlinking a link that a scenario added cancels both."""
    latest: dict[tuple[str, str], Link | None] = {}
    for scenario in scenarios:
        for pair in ((task, name) for task, names in scenario.unlink.items() for name in names):
            if latest.pop(pair, None) is None:
                latest[pair] = None
        latest |= {(task, link.predecessor): link for task, links in scenario.link.items() for link in links}
    changes: dict[str, Any] = {"link": defaultdict(list), "unlink": defaultdict(list)}
    for (task, predecessor), link in latest.items():
        changes["link" if link else "unlink"][task].append(link or predecessor)
    return changes


class SavedScenario(Frozen):
    name: Id
    author: str
    time: datetime
    scenario: Scenario
