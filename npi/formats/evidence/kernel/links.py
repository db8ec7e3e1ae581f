"""Network links going down and coming back."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from npi.formats.evidence.kernel.stamps import Stamp
from npi.model.evidence.results import Result
from npi.model.evidence.vocabulary import LINK_DOWN, LINK_OUTAGE, LINK_UP, SINCE

_ADDRESS = r"(?P<address>[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\.\d)"
_CHANGE = re.compile(
    rf"(?:{_ADDRESS}:? |(?<![\w.-])(?=eth|en|ib|mlx|rdma|roce))(?P<name>[A-Za-z][\w.-]{{0,31}}):? "
    r"(?:Port: (?P<port>\d+) )?(?:NIC )?[Ll]ink (?:is )?(?P<state>[Dd]own|DOWN|[Uu]p|UP|ACTIVE)\b"
)
_ECHO_SECONDS = 1


class _Outage(NamedTuple):
    since: Stamp
    address: str | None
    of_port: bool
    """Told by the RDMA port, and not by the network interface."""
    label: str = ""
    """Ties its end to its start."""


@dataclass
class Links:
    """One host's link outages. An adapter logs each change twice: as an interface and as an RDMA port."""

    down: dict[str, _Outage] = field(default_factory=dict)
    heard: set[str] = field(default_factory=set)
    downs_at: Counter[tuple[str, str]] = field(default_factory=Counter)

    def take(self, stamp: Stamp, text: str) -> Result | None:
        change = _CHANGE.search(text)
        if change is None or "pcieport" in text:
            return None
        name = change["name"] if change["port"] in (None, "1") else f"{change['name']}/{change['port']}"
        is_first = name not in self.heard
        self.heard.add(name)
        if change["state"].lower() == "down":
            return self._went_down(name, _Outage(stamp, change["address"], change["port"] is not None))
        if (outage := self.down.pop(name, None)) is None:
            if (
                is_first and stamp.time
            ):  # it may end an outage in an earlier log, but matching them needs a date
                return Result(stamp.time, metric=LINK_UP, value=1.0, device=name)
            return None
        seconds = stamp.seconds_after(outage.since)
        result = Result(stamp.time, metric=LINK_OUTAGE, unit="s", device=name, labels={SINCE: outage.label})
        if seconds is None or seconds < 0:
            return result._replace(status="error", message="The log does not show how long it was down")
        return result._replace(value=seconds)

    def _went_down(self, name: str, outage: _Outage) -> Result | None:
        if name in self.down or any(_echoes(outage, other) for other in self.down.values()):
            return None
        label = str(outage.since)
        self.downs_at[name, label] += 1
        if (nth := self.downs_at[name, label]) > 1:  # most dates are whole seconds
            label += f" ({nth})"
        self.down[name] = outage._replace(label=label)
        return Result(outage.since.time, metric=LINK_DOWN, value=1.0, device=name, labels={SINCE: label})


def _echoes(outage: _Outage, other: _Outage) -> bool:
    if outage.of_port == other.of_port:
        return False
    if outage.address and other.address:
        return outage.address == other.address
    gap = outage.since.seconds_after(other.since)
    return gap is not None and abs(gap) <= _ECHO_SECONDS
