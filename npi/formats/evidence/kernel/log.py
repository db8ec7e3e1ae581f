"""NVIDIA driver faults and link flaps from dmesg, syslog and the journal, for one host or many."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from npi.formats.evidence.feed import Feed, Format, Items
from npi.formats.evidence.kernel.stamps import Stamp, split_line
from npi.formats.evidence.values import plain_text
from npi.model.evidence.results import Result
from npi.model.evidence.vocabulary import DRIVER, KERNEL_LOG_SPAN, LINK_DOWN, LINK_OUTAGE, LINK_UP, SINCE, XID

_ADDRESS = r"(?P<address>[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\.\d)"
_CHANGE = re.compile(
    rf"(?:{_ADDRESS}:? |(?<![\w.-])(?=eth|en|ib|mlx|rdma|roce))(?P<name>[A-Za-z][\w.-]{{0,31}}):? "
    r"(?:Port: (?P<port>\d+) )?(?:NIC )?[Ll]ink (?:is )?(?P<state>[Dd]own|DOWN|[Uu]p|UP|ACTIVE)\b"
)
_ECHO_SECONDS = 1

_CLASSES = {
    "hardware": (48, 64, 74, 79, 95, 140, 171, 172),
    "reset": (62, 109, 119, 120, 143, 154),
    "degraded": (63, 92, 94),
    "application": (13, 31, 43, 45),
}
_NVLINK_5 = range(144, 151)
_COMPANIONS = (45, 154)
_SAME_FAULT = {171: 48, 172: 48}
_OFF_THE_BUS = 79
_REPEAT_SECONDS = 600
_COMPANION_SECONDS = 60

_XID = re.compile(r"\b(S?)Xid \((?:PCI:)?([^)\s]{1,40})(?: [^)]{1,60})?\): (\d{1,9})\b")
"""A partitioned GPU adds its instance after the address."""
_GPU = re.compile(r"GPU (?:at )?(?:PCI:)?([0-9a-fA-F]{4,8}:[0-9a-fA-F]{2}:[0-9a-fA-F]{2})")

_GPU_DRIVER = re.compile(r"\b(NVRM|nvidia|amdgpu|habanalabs|neuron|nouveau|i915|xe)(?::| [0-9a-f]{4}:| hl\d)")
_KNOWN_DRIVERS = {"NVRM", "nvidia"}

_SIGNATURE_LINE = re.compile(
    r"NVRM: |SXid \(|mlx5_core \w{4}:|[\dZ\]] [\w.-]{1,255} kernel: |NIC Link is "
    r"|^(?:\S{1,255}: |<\d+>|\w+ *:\w+ *: )?\[(?: *\d+\.\d{6}|\w{3} \w{3} [ \d]\d [\d:]{8} \d{4})\][ \[]"
    r"|^\d+,\d+,\d+,[-c+][^;\n]*;|^\d{4}-\d\d-\d\dT[\d:]{8},\d{6}[+-]",
    re.MULTILINE,
)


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


@dataclass
class Faults:
    """The GPU faults in one host's log."""

    counted: dict[tuple[str, str | None, int], Stamp] = field(default_factory=dict)
    last_cause: Stamp | None = None
    last_gpu: str | None = None
    """The message that a GPU has fallen off the bus may name it two lines earlier."""

    def take(self, stamp: Stamp, text: str) -> Result | None:
        if "NVRM" in text and (gpu := _GPU.search(text)):
            self.last_gpu = gpu[1].lower()
        if found := _XID.search(text):
            metric, device = "sxid" if found[1] else XID, found[2].lower().partition(".")[0]
            return self._event(stamp, text, metric, device, int(found[3]))
        if "fallen off the bus" in text:
            return self._event(stamp, text, XID, self.last_gpu, _OFF_THE_BUS)
        if "NVRM: Xid" in text and stamp.from_kernel:
            raise ValueError("This Xid line has no code. Collect the log again.")
        return None

    def _event(self, stamp: Stamp, text: str, metric: str, device: str | None, code: int) -> Result:
        fault = (metric, device, _SAME_FAULT.get(code, code))
        companion = metric == XID and code in _COMPANIONS
        # Counted from the fault's first line, so one that never stops is counted again.
        repeat = _within(stamp, self.counted.get(fault), _REPEAT_SECONDS) or (
            companion and _within(stamp, self.last_cause, _COMPANION_SECONDS)
        )
        if not repeat:
            self.counted[fault] = stamp
        if metric == XID and not companion:
            self.last_cause = stamp
        return Result(
            stamp.time,
            metric=f"{metric}_repeat" if repeat else metric,
            value=float(code),
            device=device,
            message=text if stamp.time else f"{stamp}: {text}",
            labels={"code": str(code), "class": _class(metric, code, text)},
        )


def _within(stamp: Stamp, earlier: Stamp | None, seconds: int) -> bool:
    if earlier is None:
        return False
    if not (stamp.known or earlier.known):  # in a log with no stamps, each fault counts once
        return True
    gap = stamp.seconds_after(earlier)
    return gap is not None and 0 <= gap <= seconds


def _class(metric: str, code: int, text: str) -> str:
    if metric != XID or code in _NVLINK_5:
        if re.search(r"non-?fatal", text, re.IGNORECASE):
            return "degraded"
        return "hardware" if "fatal" in text.lower() else "other"
    return next((name for name, codes in _CLASSES.items() if code in codes), "other")


@dataclass
class _Host:
    faults: Faults = field(default_factory=Faults)
    links: Links = field(default_factory=Links)
    first: Stamp | None = None
    last: Stamp | None = None
    earlier_boots: float = 0
    """The seconds covered before uptime last went back to zero."""
    has_kernel_lines: bool = False
    damaged: bool = False
    """A fault's line could not be read, so the log does not show that the host was clean."""
    drivers: set[str] = field(default_factory=set)

    def cover(self, stamp: Stamp) -> None:
        self.has_kernel_lines |= stamp.from_kernel
        if self.first is None or self.last is None:
            self.first = self.last = stamp
        elif stamp.time and self.first.time and self.last.time:
            # A log may be newest first.
            self.first = stamp if stamp.time < self.first.time else self.first
            self.last = stamp if stamp.time >= self.last.time else self.last
        elif stamp.uptime is not None and (reached := self.last.uptime) is not None:
            if stamp.uptime >= reached:
                self.last = stamp
            elif stamp.uptime < reached / 2:  # a reboot, and not two lines out of order
                self.earlier_boots = self.seconds
                self.first = self.last = stamp

    @property
    def seconds(self) -> float:
        this_boot = self.last.seconds_after(self.first) if self.first and self.last else None
        return self.earlier_boots + (this_boot or 0)


@dataclass
class _Log:
    feed: Feed
    latest: datetime
    hosts: defaultdict[str | None, _Host] = field(default_factory=lambda: defaultdict(_Host))
    year_assumed: bool = False

    def events(self, number: int, line: str) -> Iterator[Result]:
        stamp, text = split_line(number, plain_text(line), self.feed.zone, self.latest)
        self.year_assumed |= stamp.year_assumed
        node = self.feed.host(stamp.host)
        host = self.hosts[node]
        if stamp.known:
            host.cover(stamp)
        if driver := _GPU_DRIVER.search(text):
            host.drivers.add(driver[1])
        try:
            event = host.faults.take(stamp, text) or host.links.take(stamp, text)
        except ValueError:
            host.damaged = True
            raise
        if event:
            yield event._replace(node=node, origin=self.feed.origin(number))

    def spans(self) -> Iterator[Result]:
        for node, host in self.hosts.items():
            if host.last and host.has_kernel_lines:
                yield Result(
                    host.last.time,
                    status="error" if host.damaged else None,
                    metric=KERNEL_LOG_SPAN,
                    value=float(host.seconds),
                    unit="s",
                    node=node,
                    message=f"From {host.first} to {host.last}",
                    labels={DRIVER: min(host.drivers)}
                    if host.drivers and not host.drivers & _KNOWN_DRIVERS
                    else {},
                    origin=self.feed.origin(host.last.line),
                )


def _read(feed: Feed) -> Items:
    log = _Log(feed, feed.supplied.time or datetime.now(UTC))
    for number, line in feed.lines():
        yield from feed.attempt(number, log.events, number, line)
    yield from log.spans()
    if log.year_assumed and feed.supplied.time is None:
        message = "Its dates have no year, so they are taken to be from the last twelve months"
        yield feed.remark("warning", "no-year", message, "If it is older, give --time.")


FORMAT = Format(
    "kernel log", lambda source: bool(_SIGNATURE_LINE.search(plain_text(source.head))), _read, buried=True
)
