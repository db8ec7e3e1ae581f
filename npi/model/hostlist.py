"""Slurm host lists such as `n[01-64]`."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

MOST_NODES = 200_000


@lru_cache(maxsize=4096)
def expand_hosts(hostlist: str) -> tuple[str, ...]:
    if not re.search(r"[\[\],]", hostlist):
        return (hostlist.strip(),) if hostlist.strip() else ()
    from ClusterShell.NodeSet import RESOLVER_NOGROUP, NodeSet, NodeSetException

    # NodeSet expands eagerly, so count first.
    if sum(_size(name) for name in re.findall(r"(?:\[[^\]]*\]|[^,])+", hostlist)) > MOST_NODES:
        raise ValueError(f"The host list names over {MOST_NODES:,} nodes. Check its ranges.")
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
        for ranges in re.findall(r"\[([^\]]*)\]", name)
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
