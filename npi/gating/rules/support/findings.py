"""What a rule finds, before it is counted against the roster."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple, Protocol, TypeVar

from npi.gating.selection.roster import NO_NODE, Roster
from npi.model.evidence.results import Series
from npi.model.formatting import format_number
from npi.model.program.criteria import FirstPass, Sample
from npi.model.program.faults import How

Outcome = Literal["pass", "unknown", "fail"]

_RANK = {"pass": 0, "unknown": 1, "fail": 2}


class _OfSeries(Protocol):
    @property
    def series(self) -> Series: ...


_Item = TypeVar("_Item", bound=_OfSeries)


class Rating(NamedTuple):
    """The outcome for one node, or for the evidence as a whole, with its figure and reason."""

    outcome: Outcome
    time: datetime
    """Of the newest result behind it."""
    note: str = ""
    value: float | None = None
    badness: float = 0
    """Orders ratings of the same outcome."""
    needs: datetime | None = None
    """The oldest result that a pass cannot do without, if that is not the newest."""
    how: How = "failed"
    """In what way it fails, if it does."""
    test: str = ""
    """Tells it from the node's other tests."""
    parts: tuple["Rating", ...] = ()
    """All that is wrong, if it is the worst of several that do not pass."""

    def within(self, name: str) -> "Rating":
        """With that put before the name of each of its tests."""
        test = f"{name}, {self.test}" if name and self.test else name or self.test
        return self._replace(test=test, parts=tuple(part.within(name) for part in self.parts))


@dataclass(frozen=True)
class Finding:
    nodes: Mapping[str, Rating] = field(default_factory=dict)
    """Each node that has a result. In a rule on runs: each node of the runs that were judged."""
    whole: Rating | None = None
    """What is asked of the evidence as a whole. Its note is a clause of the summary."""
    by_nodes: bool = False
    """If `whole` fails, the failing nodes are all that is wrong."""
    passing: str = "pass"
    """Completes "60 of 64 nodes ..."."""
    failing: str = "failing"
    worst: str = ""
    """Such as `lowest`, if the first failing node is worse than the others."""
    sample: Sample | None = None
    remarks: Collection[str] = ()
    first_pass: Callable[[], FirstPass | None] = lambda: None
    """It reads each node's oldest results, which only the finding that is shown needs."""
    unit: str | None = None
    """Of the values that fail."""
    causes: Collection[tuple[str, str]] = ()
    """The nodes and tests whose failures count against `whole`, in a rule on a rate."""
    widest: int | None = None
    """The most nodes that one of the runs spanned, if runs side by side do not add up."""


def severity(rating: Rating) -> tuple[int, float, str, float, str]:
    """A total order, so that no choice among ratings depends on the order of arrival."""
    return _RANK[rating.outcome], rating.badness, rating.note, -rating.time.timestamp(), rating.test


def worst(ratings: Collection[Rating]) -> Rating:
    """It keeps the others that do not pass among its `parts`."""
    if len(ratings) == 1:
        return next(iter(ratings))
    found, wrong = max(ratings, key=severity), [each for each in ratings if each.outcome != "pass"]
    if len(wrong) < 2:
        return found
    return found._replace(parts=tuple(part for each in wrong for part in each.parts or (each,)))


def by_node(items: Iterable[_Item], roster: Roster) -> dict[str, list[_Item]]:
    """A result of several nodes counts for each."""
    grouped: dict[str, list[_Item]] = defaultdict(list)
    for item in items:
        for host in roster.hosts(item.series.node) or (NO_NODE,):
            grouped[host].append(item)
    return grouped


def on_hosts(marked: Iterable[tuple[str | None, Rating]], roster: Roster) -> dict[str, Rating]:
    """The worst rating of each host that the nodes name."""
    ratings: dict[str, list[Rating]] = defaultdict(list)
    for node, rating in marked:
        for host in roster.hosts(node) or (NO_NODE,):
            ratings[host].append(rating)
    return {host: worst(own) for host, own in ratings.items()}


def amount(value: float, unit: str | None) -> str:
    if not unit:
        return format_number(value)
    return f"{format_number(value)}%" if unit == "%" else f"{format_number(value)} {unit}"


def percent(share: float, beside: float | None = None) -> str:
    """With enough digits to tell it from the bar `beside`, and from none or all."""
    others = {0, 1, beside} - {share, None}
    digits = next((d for d in range(3, 9) if all(round(share, d) != other for other in others)), 9)
    return f"{100 * share:.{digits - 2}f}".rstrip("0").rstrip(".") + "%"


def hours(seconds: float) -> str:
    """Rounded down, so that too few never read as enough."""
    return f"{format_number(seconds // 360 / 10)} h"
