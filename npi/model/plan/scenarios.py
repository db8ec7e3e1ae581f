"""A set of supposed changes. It never alters the plan unless it is adopted."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from pydantic import Field, NaiveDatetime

from npi.model.base import Frozen, Id, Ids
from npi.model.plan.duration import Length
from npi.model.plan.graph_ids import criterion_node
from npi.model.plan.links import Link
from npi.model.plan.tasks import Links, ServerSupply


class Named(NamedTuple):
    """A node that a change mentions."""

    node: str
    typed: str
    """How the scenario spells it."""


class TaskAsSaved(Frozen):
    fields: str
    """All that a delay could be recorded in."""
    finish: NaiveDatetime


class Scenario(Frozen):
    """The keys of each mapping are task ids."""

    estimates: dict[Id, Length] = Field(default_factory=dict)
    late: dict[Id, Length] = Field(default_factory=dict)
    """How much later it finishes. It may also name a criterion's, sign-off's or veto's node."""
    remaining: dict[Id, Length] = Field(default_factory=dict)
    """The time that it has left. As in `late`, it may be a rework, a review or a veto."""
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
    waive: Ids = ()
    """Criteria that are waived."""
    lift: Ids = ()
    """Product groups that lift their vetoes: `GROUP` for every gate, or `GROUP:PHASE`."""
    late_as_saved: dict[Id, TaskAsSaved] = Field(default_factory=dict)
    """How each late task stood when this was saved, so that a delay is not counted again once recorded."""

    def with_changes(self, other: "Scenario") -> "Scenario":
        """Both together. Where both change the same task, criterion, link or delivery, the other wins."""
        settled = {*other.estimates, *other.late, *other.remaining, *other.drop}
        settled |= set(map(criterion_node, other.waive))
        by_task: dict[str, Any] = {
            name: {task: value for task, value in getattr(self, name).items() if task not in settled}
            | getattr(other, name)
            for name in ("estimates", "late", "remaining", "late_as_saved")
        }
        judged = {*other.fail, *other.waive}
        return Scenario(
            drop=(*(task for task in self.drop if task not in settled), *other.drop),
            servers=tuple(
                {(each.pool, each.since): each for each in (*self.servers, *other.servers)}.values()
            ),
            fail=(*(name for name in self.fail if name not in judged), *other.fail),
            waive=(*(name for name in self.waive if name not in judged), *other.waive),
            lift=tuple(dict.fromkeys((*self.lift, *other.lift))),
            **by_task,
            **_link_changes(self, other),
        )

    @property
    def phrases(self) -> Iterator[tuple[str | Named, ...]]:
        """Each change in words, so that a page can put a name and a link in place of each id."""

        def task(name: str) -> Named:
            return Named(name, name)

        yield from ((task(name), f" takes {length}") for name, length in self.estimates.items())
        yield from ((task(name), f" is {length} late") for name, length in self.late.items())
        yield from ((task(name), f" has {length} left") for name, length in self.remaining.items())
        for name, links in self.link.items():
            for link in links:
                yield task(name), " waits for ", task(link.predecessor), str(link)[len(link.predecessor) :]
        for name, others in self.unlink.items():
            yield from ((task(name), " does not wait for ", task(other)) for other in others)
        yield from ((task(name), " is dropped") for name in self.drop)
        yield from ((f"{each.count} {each.pool} from {each.since}",) for each in self.servers)
        yield from ((Named(criterion_node(name), name), " fails") for name in self.fail)
        yield from ((Named(criterion_node(name), name), " is waived") for name in self.waive)
        yield from ((Named(f"veto:{name}", f"{name} lifts its veto"),) for name in self.lift)

    @property
    def changes(self) -> list[str]:
        """In words, with ids."""
        return [
            "".join(part if isinstance(part, str) else part.typed for part in phrase)
            for phrase in self.phrases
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
