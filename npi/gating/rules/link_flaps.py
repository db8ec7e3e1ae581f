"""Links that go down too often, or for longer than NCCL waits."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from pydantic import Field

from npi.gating.rules.base import ObservationRule
from npi.gating.rules.support.confidence import rate_sample
from npi.gating.rules.support.findings import Finding, Outcome, Rating, amount, by_node, worst
from npi.gating.rules.support.grades import on_device
from npi.gating.rules.support.observed_time import UNOBSERVED, kernel_logs, node_days
from npi.gating.selection.scope import LOG_SPAN, EvidenceScope
from npi.model.evidence.results import Record, Subject
from npi.model.evidence.unit_conversion import factor
from npi.model.evidence.vocabulary import LINK_DOWN, LINK_OUTAGE, LINK_UP, SINCE
from npi.model.formatting import pluralize
from npi.model.ledger.watermark import INSTANT

_ONE_WAIT_SECONDS = 4.096e-6
_EVENTS = (LINK_DOWN, LINK_OUTAGE, LINK_UP)


@dataclass
class _Link:
    """The events of one link."""

    records: list[Record] = field(default_factory=list)

    def named(self, event: str) -> list[Record]:
        return [record for record in self.records if _name(record) == event]

    @property
    def flaps(self) -> int:
        """A growing log is read again and again: the line's own stamp tells one flap from another."""
        reported = (self.named(LINK_DOWN), self.named(LINK_OUTAGE))
        return max(len({record.labels.get(SINCE, record.time) for record in records}) for records in reported)

    def unmatched_downs(self) -> Iterator[tuple[Record, Record | None]]:
        """The link-down events with no matching outage, each with the next sign that the link was up."""
        outages = self.named(LINK_OUTAGE)
        ended, signs = {outage.labels.get(SINCE) for outage in outages}, [*self.named(LINK_UP), *outages]
        for down in self.named(LINK_DOWN):
            if SINCE in down.labels:
                is_matched = down.labels[SINCE] in ended
            else:  # with no stamp to go by, any later outage is its end
                is_matched = any(outage.time > down.time for outage in outages)
            if not is_matched:
                later = (sign for sign in signs if sign.time > down.time)
                yield down, min(later, key=lambda sign: sign.time, default=None)


class LinkFlaps(ObservationRule):
    """No link goes down more than `at_most` times, or for longer than NCCL waits."""

    kind: Literal["link_flaps"]
    at_most: Annotated[int, Field(ge=0)] = 0
    nccl_ib_timeout: Annotated[int, Field(ge=1, le=31)] = 20
    nccl_ib_retry_cnt: Annotated[int, Field(ge=1, le=7)] = 7

    counts_events = True

    @property
    def subjects(self) -> tuple[Subject, ...]:
        return *(Subject("metric", name) for name in _EVENTS), LOG_SPAN

    def _nccl_timeout(self) -> float:
        """The seconds until NCCL gives up on a link, by NVIDIA's formula."""
        return float(_ONE_WAIT_SECONDS * 2**self.nccl_ib_timeout * self.nccl_ib_retry_cnt)

    def examine(self, scope: EvidenceScope) -> Finding:
        watched = kernel_logs(scope)
        ratings = {node: observation.rating(self.min_span, 0) for node, observation in watched.items()}
        events = [record for name in _EVENTS for record in scope.metric(name).records()]
        flaps = 0
        for node, links in _links([*_down_already(scope, watched), *events], scope).items():
            flaps += sum(link.flaps for link in links)
            rating = worst([self._rating(link) for link in links])
            if rating.outcome == "fail":
                ratings[node] = rating
            else:
                ratings[node] = ratings.get(node, Rating("unknown", rating.time, UNOBSERVED))._replace(
                    value=rating.value
                )
        within = f"at most {pluralize(self.at_most, 'short flap')} a link" if self.at_most else "no link flap"
        return Finding(
            ratings,
            passing=f"with {within}",
            failing="with a flapping link",
            worst="worst",
            sample=rate_sample(flaps, node_days(watched, scope.roster)),
        )

    def _rating(self, link: _Link) -> Rating:
        faults, flaps = dict(self._faults(link)), link.flaps
        note = on_device(link.records[0].series, ", ".join([pluralize(flaps, "flap"), *faults.values()]))
        outcome: Outcome = "fail" if flaps > self.at_most or faults else "pass"
        time, test = max(record.time for record in link.records), link.records[0].series.device or ""
        rating = Rating(outcome, time, note, flaps, badness=flaps, how="above", test=test)
        parts = (Rating("fail", time, note, badness=flaps, test=kind).within(test) for kind in faults)
        return rating._replace(parts=(rating, *parts)) if faults else rating

    def _faults(self, link: _Link) -> Iterator[tuple[str, str]]:
        """The kind of each, and its words."""
        unmatched = list(link.unmatched_downs())
        lengths = [_seconds_down(outage) for outage in link.named(LINK_OUTAGE)]
        lengths += [_seconds_between(start, up) for start, up in unmatched if up]
        longest, timeout = max(filter(None, lengths), default=0), self._nccl_timeout()
        if longest > timeout:
            down, waits = (amount(round(seconds, 2), "s") for seconds in (longest, timeout))
            yield "long outage", f"down for {down}, and NCCL waits {waits}"
        if None in lengths:
            yield "outage of unknown length", "down for an unknown time"
        if any(up is None for _, up in unmatched):
            yield "still down", "still down"


def _links(records: Sequence[Record], scope: EvidenceScope) -> dict[str, list[_Link]]:
    """By node."""
    found = {}
    for node, own in by_node(records, scope.roster).items():
        links: dict[str | None, _Link] = defaultdict(_Link)
        for record in own:
            links[record.series.device].records.append(record)
        found[node] = list(links.values())
    return found


def _down_already(scope: EvidenceScope, watched: Container[str]) -> list[Record]:
    """The links of those nodes that were down when the window began. Only a log with dates shows that."""
    if scope.since is None:
        return []
    ever = replace(scope, since=None)
    before = [
        record for name in _EVENTS for record in ever.metric(name).until(scope.since - INSTANT).latest()
    ]
    return [
        down
        for node, links in _links(before, scope).items()
        if node in watched
        for link in links
        for down, up in link.unmatched_downs()
        if up is None and _is_dated(down)
    ]


def _name(record: Record) -> str:
    return record.series.subject.name.casefold()


def _is_dated(down: Record) -> bool:
    """Its time is its line's own, and not the one given to a whole log."""
    written = down.time.isoformat()
    return down.labels.get(SINCE, written).startswith(written)


def _seconds_down(outage: Record) -> float | None:
    return None if outage.value is None else outage.value * (factor(outage.series.unit, "s") or 0)


def _seconds_between(down: Record, up: Record) -> float | None:
    """None if the link is next heard of in another outage, or went down in a log with no dates."""
    return (up.time - down.time).total_seconds() if _is_dated(down) and _name(up) == LINK_UP else None
