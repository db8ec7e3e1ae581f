"""Slurm host lists such as `n[01-64]`."""

import math
import re
import threading
from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated

from cachetools import LRUCache, cached
from pydantic import AfterValidator, BeforeValidator

MAX_NODES = 200_000
MAX_HOST_NAME_LENGTH = 255
_REMEMBERED_NODES = 2_000_000
_MAX_NUMBERED = 8192
_RANGES = re.compile(r"\[([^\[\]]*)\]")
_LIST_SIGN = re.compile(r"[\[\],]")
_ITEM = r"([\w.-]+)(?:(?<!\d)\[(\d+(?:-\d+)?(?:,\d+(?:-\d+)?)*)\](?!\d)([\w.-]*))?"
_PLAIN_ITEM, _PLAIN_LIST = re.compile(_ITEM, re.ASCII), re.compile(f"{_ITEM}(?:,{_ITEM})*", re.ASCII)
_OVERLONG_NAME = re.compile(rf"(?<![^,])[^,]{{{MAX_HOST_NAME_LENGTH + 1}}}")


def expand_hosts(hostlist: str) -> tuple[str, ...]:
    if len(hostlist) > MAX_HOST_NAME_LENGTH or _LIST_SIGN.search(hostlist):
        return _expanded(hostlist)
    return (hostlist.strip(),) if hostlist.strip() else ()


def stored_hosts(hostlist: str) -> tuple[str, ...]:
    """The sorted hosts of a list that is known to be valid.

    Nearly every job has a list of its own, and NodeSet is slow. So it gets only the unusual ones.
    """
    if not _LIST_SIGN.search(hostlist) or not _PLAIN_LIST.fullmatch(hostlist):
        return tuple(sorted(expand_hosts(hostlist)))
    hosts: set[str] = set()
    for prefix, ranges, suffix in _PLAIN_ITEM.findall(hostlist):
        for each in ranges.split(","):
            hosts.update(_range(prefix, each, suffix))
    return tuple(sorted(hosts))


def _range(prefix: str, numbers: str, suffix: str) -> Iterable[str]:
    first, _, last = numbers.partition("-")
    if not last:
        return (prefix + first + suffix,)
    low, high = int(first), int(last)
    if high >= _MAX_NUMBERED:
        return (f"{prefix}{number:0{len(first)}}{suffix}" for number in range(low, high + 1))
    return _numbered(prefix, len(first), suffix, 2 ** high.bit_length())[low : high + 1]


@lru_cache(maxsize=128)
def _numbered(prefix: str, width: int, suffix: str, size: int) -> list[str]:
    return [f"{prefix}{number:0{width}}{suffix}" for number in range(size)]


@cached(LRUCache(_REMEMBERED_NODES, lambda hosts: len(hosts) + 10), key=str, lock=threading.Lock())
def _expanded(hostlist: str) -> tuple[str, ...]:
    from ClusterShell.NodeSet import RESOLVER_NOGROUP, NodeSet, NodeSetException

    # NodeSet expands eagerly, so measure first.
    if _OVERLONG_NAME.search(_RANGES.sub(lambda found: max(found[1].split(","), key=len), hostlist)):
        raise ValueError(f"A host's name is over {MAX_HOST_NAME_LENGTH} characters long. Check the list.")
    if sum(_size(name) for name in re.findall(r"(?:\[[^\[\]]*\]|[^,])+", hostlist)) > MAX_NODES:
        raise ValueError(f"The host list names over {MAX_NODES:,} nodes. Check its ranges.")
    try:
        if not re.search(r"[!&^@*?]", hostlist):  # NodeSet's own operators, which Slurm lacks
            return tuple(NodeSet(hostlist, resolver=RESOLVER_NOGROUP))
    except (NodeSetException, ValueError):
        pass
    raise ValueError(f'"{hostlist}" is not a host list. Write it like n[01-64] or n01,n02.')


def _size(name: str) -> int:
    return math.prod(
        sum(
            abs(int(last or first) - int(first)) + 1
            for first, last in re.findall(r"(\d+)(?:-(\d+))?", ranges)
        )
        for ranges in _RANGES.findall(name)
    )


def fold_hosts(hosts: Iterable[str]) -> str:
    from ClusterShell.NodeSet import RESOLVER_NOGROUP, NodeSet, NodeSetException

    names = sorted(set(hosts))
    try:
        return str(NodeSet.fromlist(names, resolver=RESOLVER_NOGROUP))
    except NodeSetException:
        return ",".join(names)


def _joined(value: object) -> object:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else value


def _not_empty(hostlist: str) -> str:
    if not expand_hosts(hostlist):
        raise ValueError("The host list is empty. Name some nodes, or leave the key out.")
    return hostlist


HostList = Annotated[str, BeforeValidator(_joined), AfterValidator(_not_empty)]
