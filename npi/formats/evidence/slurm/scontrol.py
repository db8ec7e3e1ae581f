"""`scontrol show node`, as blocks or as one line for each node."""

import re
from collections.abc import Iterator

from npi.formats.evidence.feed import Feed, Format, Items
from npi.formats.evidence.slurm.nodes import gres_gpus, node_state, on_hosts, snapshot
from npi.formats.evidence.values import gpu_count
from npi.model.evidence.results import Result

_OPENING = re.compile(r"^NodeName=\S", re.MULTILINE)
_REASON = re.compile(r"\sReason=(.*?)(?=\s(?:Comment|Extra|InstanceId|ReservationName|TLSCertSet)=|$)", re.M)


def _blocks(feed: Feed) -> Iterator[tuple[int, str]]:
    first, held = 0, list[str]()
    for number, line in feed.lines():
        if _OPENING.match(line):
            if held:
                yield first, "".join(held)
            first, held = number, [line]
        elif held:
            held.append(line)
    if held:
        yield first, "".join(held)


def _states(block: str, origin: str) -> Iterator[Result]:
    # Whitespace must follow the state: a file that was cut off inside IDLE+DRAIN does not say IDLE.
    if not (state := re.search(r"\sState=(\S+)\s", block)):
        raise KeyError("State")
    reason = _REASON.search(block)
    configured = re.search(r"gres/gpu=(\d+)", _field(block, "CfgTRES"))
    gpus = gres_gpus(_field(block, "Gres")) or gpu_count(configured and configured[1])
    return on_hosts(
        node_state(state[1], reason[1].strip() if reason else None, gpus), _field(block, "NodeName"), origin
    )


def _field(block: str, name: str) -> str:
    found = re.search(rf"(?:^|\s){name}=(\S*)", block)
    return found[1] if found else ""


def _nodes(feed: Feed) -> Items:
    for number, block in _blocks(feed):
        yield from feed.attempt(number, _states, block, feed.origin(number))


FORMAT = Format(
    "scontrol show node",
    lambda source: bool(_OPENING.search(source.head)),
    lambda feed: snapshot(feed, _nodes(feed)),
    printed="report",
)
