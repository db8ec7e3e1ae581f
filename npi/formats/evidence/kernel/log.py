"""GPU faults and link flaps from dmesg, syslog and the journal, for one host or many."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from npi.formats.evidence.feed import Feed, Format, Items
from npi.formats.evidence.kernel.gpu_faults import Faults
from npi.formats.evidence.kernel.links import Links
from npi.formats.evidence.kernel.stamps import Stamp, split_line
from npi.formats.evidence.values import plain_text
from npi.formats.input_file import InputFile
from npi.model.evidence.results import Result
from npi.model.evidence.vocabulary import DRIVER, KERNEL_LOG_SPAN, KNOWN_DRIVERS

_GPU_DRIVER = re.compile(r"\b(NVRM|nvidia|amdgpu|habanalabs|neuron|nouveau|i915|xe)(?::| [0-9a-f]{4}:| hl\d)")

_SIGNATURE_LINE = re.compile(
    r"NVRM: |SXid \(|(?:mlx5_core|amdgpu) \w{4}:|[\dZ\]] [\w.-]{1,255} kernel: |NIC Link is "
    r"|^(?:\S{1,255}: |<\d+>|\w+ *:\w+ *: )?\[(?: *\d+\.\d{6}|\w{3} \w{3} [ \d]\d [\d:]{8} \d{4})\][ \[]"
    r"|^\d+,\d+,\d+,[-c+][^;\n]*;"
    r"|^(?:\S{1,255}: |<\d+>|\w+ *:\w+ *: )?\d{4}-\d\d-\d\dT[\d:]{8},\d{6}[+-]",
    re.MULTILINE,
)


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
    last_stamp: Stamp | None = None

    def events(self, number: int, line: str) -> Iterator[Result]:
        stamp, text = split_line(number, plain_text(line), self.feed.zone, self.latest)
        if stamp.known:
            self.last_stamp = stamp
        elif self.last_stamp and line[:1].isspace():  # a message of several lines has one stamp
            stamp = replace(self.last_stamp, line=number)
        self.year_assumed |= stamp.year_assumed
        node = self.feed.host(stamp.host)
        host = self.hosts[node]
        if stamp.known:
            host.cover(stamp)
        if driver := _GPU_DRIVER.search(text):
            host.drivers.add(driver[1])
        try:
            fault = host.faults.take(stamp, text)
        except ValueError:
            host.damaged = True
            raise
        for event in [fault] if fault else host.links.take(stamp, text):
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
                    if host.drivers and not host.drivers & KNOWN_DRIVERS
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


def _recognises(source: InputFile) -> bool:
    without_nhc = re.sub("Health check failed:.*", "", plain_text(source.head))  # it quotes the kernel
    return bool(_SIGNATURE_LINE.search(without_nhc))


FORMAT = Format("kernel log", _recognises, _read, buried=True)
