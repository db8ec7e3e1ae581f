"""The nodes that a criterion is counted against."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import filterfalse

from propcache.api import cached_property

from npi.model.evidence.hostlist import stored_hosts

NO_NODE = ""
"""Stands for the node of the results that name none."""


class Roster:
    """Tools spell a host differently: `N01` and `n01.lab.example` are both the roster's `n01`."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._known = frozenset(names)

    def hosts(self, node: str | None) -> tuple[str, ...]:
        """The hosts that a result names, as the roster spells them."""
        if node in self._known:
            return (node,)
        hosts = stored_hosts(node or "")
        return hosts if not self._known or self.lists_all(hosts) else tuple(map(self._spelt, hosts))

    def unlisted(self, node: str | None) -> tuple[str, ...]:
        """Those of them that are not on the roster, if there is one."""
        if node in self._known or not self._known:
            return ()
        return tuple(filterfalse(self._known.__contains__, self.hosts(node)))

    def lists_all(self, hosts: Iterable[str]) -> bool:
        return self._known.issuperset(hosts)

    def admits(self, node: str | None) -> bool:
        """It names no node, or one on the roster."""
        unlisted = self.unlisted(node)
        return not unlisted or len(unlisted) < len(self.hosts(node))

    def _spelt(self, host: str) -> str:
        if host in self._known:
            return host
        folded = host.casefold()
        short = folded.partition(".")[0]
        return self._folded.get(folded) or self._folded.get(short) or self._shortened.get(folded) or host

    @cached_property
    def _folded(self) -> dict[str, str]:
        return {name.casefold(): name for name in self.names}

    @cached_property
    def _shortened(self) -> dict[str, str]:
        shorts = [name.casefold().partition(".")[0] for name in self.names]
        uses = Counter(shorts)
        return {short: name for short, name in zip(shorts, self.names, strict=True) if uses[short] == 1}
