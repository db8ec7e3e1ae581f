"""Links that go down too often, or for longer than NCCL waits."""

from collections import defaultdict
from collections.abc import Sequence

from npi.gating.counting.scope import Scope
from npi.gating.rules.confidence import USUAL_CONFIDENCE
from npi.gating.rules.event_rate import DAY, rate_sample
from npi.gating.rules.findings import Finding, Mark, Outcome, amount, by_node, worst
from npi.gating.rules.grades import on_device
from npi.gating.rules.watch import kernel_logs, seconds_of
from npi.model.evidence import Record
from npi.model.rules import LinkFlaps
from npi.model.vocabulary import LINK_DOWN, LINK_OUTAGE, LINK_UP, SINCE
from npi.model.wording import count

_ONE_WAIT_SECONDS = 4.096e-6
_EVENTS = (LINK_DOWN, LINK_OUTAGE, LINK_UP)


def nccl_patience(rule: LinkFlaps) -> float:
    """The seconds until NCCL gives up on a link, by NVIDIA's formula."""
    return float(_ONE_WAIT_SECONDS * 2**rule.nccl_ib_timeout * rule.nccl_ib_retry_cnt)


def judge(rule: LinkFlaps, scope: Scope) -> Finding:
    watched = kernel_logs(scope)
    marks = {node: watch.mark(rule.min_span, 0) for node, watch in watched.items()}
    events = [record for name in _EVENTS for record in scope.metric(name).records()]
    flaps = 0
    for node, own in by_node(events, scope.roster).items():
        links: dict[str | None, list[Record]] = defaultdict(list)
        for record in own:
            links[record.series.device].append(record)
        found = [_link(rule, records) for records in links.values()]
        flaps += sum(round(mark.value or 0) for mark in found)
        mark = worst(found)
        unwatched = mark._replace(outcome="unknown", note="no log of the time between")
        marks[node] = (
            mark if mark.outcome == "fail" else marks.get(node, unwatched)._replace(value=mark.value)
        )
    within = f"at most {count(rule.at_most, 'short flap')} a link" if rule.at_most else "no link flap"
    return Finding(
        marks,
        passing=f"with {within}",
        failing="with a flapping link",
        worst="worst",
        sample=rate_sample(flaps, sum(watch.seconds for watch in watched.values()) / DAY, USUAL_CONFIDENCE),
    )


def _link(rule: LinkFlaps, records: Sequence[Record]) -> Mark:
    downs, outages, ups = ([record for record in records if _name(record) == name] for name in _EVENTS)
    # A growing log is read again and again: the line's own stamp tells one flap from another.
    flaps = max(len({record.labels.get(SINCE, record.time) for record in each}) for each in (downs, outages))
    unended = _unended(downs, outages)
    ended_later = [(down, up) for down in unended if (up := _next(down, [*ups, *outages]))]
    lengths = [None if outage.value is None else seconds_of(outage) for outage in outages]
    lengths += [_seconds_between(down, up) for down, up in ended_later]
    longest, patience = max(filter(None, lengths), default=0), nccl_patience(rule)
    faults = [
        f"down for {amount(round(longest, 2), 's')}, and NCCL waits {amount(round(patience, 2), 's')}"
        * (longest > patience),
        "down for an unknown time" * (None in lengths),
        "still down" * (len(unended) > len(ended_later)),
    ]
    note = ", ".join([count(flaps, "flap"), *filter(None, faults)])
    outcome: Outcome = "fail" if flaps > rule.at_most or any(faults) else "pass"
    last = max(record.time for record in records)
    return Mark(outcome, last, on_device(records[0].series, note), flaps, flaps)


def _name(record: Record) -> str:
    return record.series.subject.name.casefold()


def _unended(downs: Sequence[Record], outages: Sequence[Record]) -> list[Record]:
    """Those whose end no outage tells. With no stamp to go by, any later outage does."""
    ended = {outage.labels.get(SINCE) for outage in outages}
    return [
        down
        for down in downs
        if (
            down.labels[SINCE] not in ended
            if SINCE in down.labels
            else all(outage.time <= down.time for outage in outages)
        )
    ]


def _next(down: Record, ends: Sequence[Record]) -> Record | None:
    return min((end for end in ends if end.time > down.time), key=lambda end: end.time, default=None)


def _seconds_between(down: Record, up: Record) -> float | None:
    """None if the link is next heard of in another outage, or went down in a log with no dates."""
    dated = down.labels.get(SINCE, down.time.isoformat()).startswith(down.time.isoformat())
    return (up.time - down.time).total_seconds() if dated and _name(up) == LINK_UP else None
