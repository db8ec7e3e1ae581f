"""Network links that went down, and adapters that failed."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from npi.formats.evidence.kernel.stamps import Stamp
from npi.model.evidence.results import Result
from npi.model.evidence.vocabulary import LINK_DOWN, LINK_OUTAGE, LINK_UP, SINCE

_ADDRESS = r"(?P<address>[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\.\d)"
_NAME = r"(?P<name>[A-Za-z][\w.-]{0,31})"
# Containers' virtual interfaces come and go, so a line with no PCI address must name a physical one.
_PHYSICAL = r"(?<![\w.-])(?=eth|en|ib|mlx|rdma|roce|hsn)"
_CHANGES = [
    re.compile(pattern)
    for pattern in (
        # The driver, and the RDMA core.
        rf"(?:{_ADDRESS}:? |{_PHYSICAL}){_NAME}:? (?:Port: (?P<port>\d+) )?(?:NIC )?(?:Copper |SerDes )?"
        r"[Ll]ink (?:is )?(?P<state>[Dd]own|DOWN|[Uu]p|UP|ACTIVE)\b",
        # Bonding, since and before Linux 5.3.
        rf"\(slave {_NAME}\): link status definitely (?P<state>down|up)",
        rf"link status definitely (?P<state>down|up) for interface {_NAME}",
        # systemd-networkd, and NetworkManager.
        rf"{_PHYSICAL}{_NAME}: (?P<state>Lost|Gained) carrier",
        rf"device \({_PHYSICAL}{_NAME}\): (?:carrier: )?link (?P<state>disconnected|connected)",
        rf"device \({_PHYSICAL}{_NAME}\): state change: \S+ -> (?P<state>unavailable) \(reason .carrier",
    )
]
_MAY_BE_CHANGE = re.compile("ink |carrier")
_DOWN = ("down", "lost", "disconnected", "unavailable")
_ECHO_SECONDS = 1

_NIC_DRIVER = (
    r"\b(?:mlx[45]_core|bnxt_en|bnx2x|tg3|ice|idpf|i40e|iavf|ixgbe|igb|igc|e1000e|ionic|qede|sfc|cxgb4|ena|efa"
    r"|gve|hfi1|cxi_core|cxi_ss1|be2net|enic|nfp)"
)
_ADAPTER_FAILURES = [
    re.compile(rf"{_NIC_DRIVER}: probe of {_ADDRESS} failed"),
    re.compile(
        rf"{_NIC_DRIVER} {_ADDRESS}:? .{{0,120}}(?:probe with driver \S+ failed|health compromised"
        r"|Fatal error \d+ detected|health recovery failed|Adapter removed|PCIe link lost)"
    ),
]
_REPEAT_SECONDS = 600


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
    failed_at: dict[str, Stamp] = field(default_factory=dict)
    """By the adapter's address."""

    def take(self, stamp: Stamp, text: str) -> Iterator[Result]:
        if failure := _first(_ADAPTER_FAILURES, text):
            yield from self._adapter_failed(stamp, failure["address"], text)
        elif _MAY_BE_CHANGE.search(text) and "pcieport" not in text:
            change = _first(_CHANGES, text)
            if change and (event := self._changed(stamp, change.groupdict())):
                yield event

    def _adapter_failed(self, stamp: Stamp, address: str, text: str) -> Iterator[Result]:
        """An outage of unknown length: the adapter has no interface by whose name it could come back."""
        if stamp.is_within(_REPEAT_SECONDS, self.failed_at.get(address)):
            return
        self.failed_at[address] = stamp
        event = Result(stamp.time, device=address, message=text, labels={SINCE: str(stamp)})
        yield event._replace(metric=LINK_DOWN, value=1.0)
        yield event._replace(metric=LINK_OUTAGE, unit="s", status="error")

    def _changed(self, stamp: Stamp, change: dict[str, str]) -> Result | None:
        port = change.get("port")
        name = change["name"] if port in (None, "1") else f"{change['name']}/{port}"
        is_first = name not in self.heard
        self.heard.add(name)
        if change["state"].lower() in _DOWN:
            return self._went_down(name, _Outage(stamp, change.get("address"), port is not None))
        if (outage := self.down.pop(name, None)) is None:
            # It may end an outage in an earlier log, but matching them needs a date.
            return (
                Result(stamp.time, metric=LINK_UP, value=1.0, device=name)
                if is_first and stamp.time
                else None
            )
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


def _first(patterns: list[re.Pattern[str]], text: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.search(text) for pattern in patterns)), None)
