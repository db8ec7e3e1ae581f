"""What a Slurm node's state says about whether it can run jobs."""

import re
from collections.abc import Iterable, Iterator

from npi.formats.evidence.feed import Feed, Item, Items
from npi.formats.evidence.values import gpu_count, overall
from npi.model.evidence.hostlist import expand_hosts
from npi.model.evidence.results import Result, Status
from npi.model.evidence.vocabulary import SLURM_NODE

_UP = re.compile(
    r"idle|alloc(?:ated)?|mix(?:ed)?|comp(?:leting)?|resv|reserved|plnd|planned|npc|perfctrs|blocked"
)
_DOWN = re.compile(
    r"down|drain(?:ed|ing)?|drng|fail(?:ing|g)?|maint(?:enance)?|inval(?:id|id_reg)?|error|futr|future"
    r"|no_respond|not_responding|boot|reboot(?:_issued)?"
)
_DOWN_MARKS = frozenset("*$^")  # not responding, in maintenance, rebooting
_MARKS = "*$^~#!%@+-"


def is_state(written: str) -> bool:
    word = written.lower().rstrip(_MARKS)
    return bool(_UP.fullmatch(word) or _DOWN.fullmatch(word)) or word in ("unk", "unknown")


def node_state(state: str, reason: str | None, gpus: int | None) -> Result:
    """From a state as sinfo writes it (`drained*`) or as scontrol does (`IDLE+DRAIN`)."""
    message = None if reason in ("", "none", "None", "(null)") else reason
    return Result(None, SLURM_NODE, _status(state), gpus=gpus, message=message, labels={"state": state})


def on_hosts(state: Result, hosts: str, origin: str) -> Iterator[Result]:
    if not (names := expand_hosts(hosts)):
        raise ValueError("The row names no node")
    return (state._replace(node=name, origin=origin) for name in names)


def gres_gpus(gres: str) -> int | None:
    return gpu_count(sum(map(int, re.findall(r"(?:^|,)gpu(?::[^:,(]+)*?:(\d+)(?=[(,]|$)", gres))))


def snapshot(feed: Feed, items: Iterable[Item]) -> Items:
    """One result for each node, though it is listed for each of its partitions."""
    nodes: dict[str | None, Result] = {}
    for item in items:
        if not isinstance(item, Result):
            yield item
        elif (known := nodes.get(item.node)) is None or overall([known.status, item.status]) != known.status:
            nodes[item.node] = item
    yield from (result._replace(job=feed.content_id) for result in nodes.values())


def _status(state: str) -> Status:
    words = [word.strip(_MARKS) for word in state.lower().split("+")]
    if _DOWN_MARKS & set(state) or any(map(_DOWN.fullmatch, words)):
        return "fail"
    return "pass" if _UP.fullmatch(words[0]) else "error"
