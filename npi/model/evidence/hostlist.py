"""Slurm host lists such as `n[01-64]`."""

import math
import re
import threading
from collections.abc import Iterable
from typing import Annotated

from cachetools import LRUCache, cached
from pydantic import AfterValidator, BeforeValidator

MAX_NODES = 200_000
MAX_HOST_NAME_LENGTH = 255
_REMEMBERED_NODES = 2_000_000
_RANGES = re.compile(r"\[([^\[\]]*)\]")
_LIST_SIGN = re.compile(r"[\[\],]")
_OVERLONG_NAME = re.compile(rf"(?<![^,])[^,]{{{MAX_HOST_NAME_LENGTH + 1}}}")


def expand_hosts(hostlist: str) -> tuple[str, ...]:
    if len(hostlist) > MAX_HOST_NAME_LENGTH or _LIST_SIGN.search(hostlist):
        return _expanded(hostlist)
    return (hostlist.strip(),) if hostlist.strip() else ()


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
