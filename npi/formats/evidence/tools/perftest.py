"""perftest: `ib_write_bw`, `ib_read_lat` and their kin."""

import re
from collections.abc import Iterator

from npi.formats.evidence.feed import Feed
from npi.formats.evidence.printed import Line, Run, Signature, run_format, spoiled
from npi.formats.evidence.values import finite
from npi.model.evidence.results import Result, Status

_CHECK = "perftest"
_SIGNATURE = Signature(
    r"#bytes +(#sl +)?#iterations|(RDMA_\w+|Send|Atomic \w+) [\w ]*(BW|Latency) Test|Dual-port +: O"
    r"|Completion with error at (client|server)"
)
_TITLE = re.compile(r"((?:RDMA_\w{1,20}|Send|Atomic)[\w ]{0,60} (?:BW|Latency)) Test$")
_FAILURE = re.compile(
    r"\b(Completion with error|Failed status \d|Failed to (complete|exchange|modify|create|allocate|init)"
    r"|Unable to (Connect|init|open|find|read|write|perform|create)"
    r"|Port number \d+ state is|Did not get Message"
    r"|Couldn't (connect|read|allocate|create|post|listen|get|register)|IB device \S+ not found).*"
)
_COLUMN = re.compile(r"#\w+|(?:BW |MsgRate |[\d.]{1,6}% |tps )?[\w]{1,20}(?:\[[^\]]{1,10}\])?")
# Older versions print MB for 2**20 bytes.
_GIGABITS = {"Gb/sec": 1.0, "MiB/sec": 8 * 2**20 / 1e9, "MB/sec": 8 * 2**20 / 1e9}
_LATENCIES = ("t_avg[usec]", "t_typical[usec]")


class _Test(Run):
    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._title = self._failure = self._damage = ""
        self._device: str | None = None
        self._columns: list[str] = []
        self._chosen: tuple[float, float] | None = None
        """The size and the figure: bandwidth at the largest size, or latency at the smallest."""
        self._connected = self._ended = False

    def is_followed_by(self, line: Line) -> bool:
        # A server and its client on one node may print into one file, so that each heading comes twice.
        if _TITLE.search(line.text):
            return bool(self._connected or self._columns or self._failure)
        if "#bytes" in line.text:
            return bool(self._chosen or self._failure)
        return self._ended and bool(_FAILURE.search(line.text))

    def add(self, line: Line) -> bool:
        text = line.text.strip()
        if found := _TITLE.search(text):
            self._title = " ".join(found[1].split())
        elif found := _FAILURE.search(text):
            self._failure = self._failure or found[0]
        elif found := re.search(r"Dual-port.*\sDevice\s*: (\S+)", text):
            if self._device not in (None, found[1]):
                self._damage = f"It is mixed with a test of {self._device}, or that never began"
            self._device = found[1]
        elif text.startswith(("local address", "remote address")):
            self._connected = True
        elif text.startswith("#bytes"):
            self._columns = _COLUMN.findall(text)
        elif self._columns and not self._ended and re.match(r"\d+(\s|$)", text):
            self._row(line.number, text.split())
        elif self._chosen and not self._ended and text.startswith("-" * 20):
            self._ended = True
        else:
            return False
        return True

    @property
    def _is_latency(self) -> bool:
        return "Latency" in self._title or any(name in self._columns for name in _LATENCIES)

    def _row(self, number: int, cells: list[str]) -> None:
        row = dict(zip(self._columns, map(finite, cells), strict=False))
        scales = dict.fromkeys(_LATENCIES, 1.0) | {f"BW average[{unit}]": n for unit, n in _GIGABITS.items()}
        name = next((name for name in scales if name in row), "")
        size, figure = row.get("#bytes"), row.get(name)
        if size is None or figure is None or len(cells) < len(self._columns) or None in row.values():
            self._damage = self._damage or f"Line {number} is damaged"
            return
        new = size, round(figure * scales[name], 6)
        # Of several rows of one size, the worst.
        rank = (lambda each: (-each[0], each[1])) if self._is_latency else (lambda each: (each[0], -each[1]))
        self._chosen = max(self._chosen or new, new, key=rank)

    def results(self, shared: Result) -> Iterator[Result]:
        shared = shared._replace(device=self._device, labels={"test": self._title} if self._title else {})
        name, unit = ("perftest_latency", "us") if self._is_latency else ("perftest_bandwidth", "Gb/s")
        metric = shared._replace(metric=name, unit=unit)
        if self._chosen:
            size, figure = self._chosen
            metric = metric._replace(value=figure, labels={**shared.labels, "size": f"{size:.0f}"})
        results = [shared._replace(check=_CHECK, status="pass"), metric]
        status, message = self._outcome()
        return spoiled(results, status, message) if status else iter(results)

    def _outcome(self) -> tuple[Status | None, str | None]:
        if self._failure:
            return "fail", self._failure
        if self._damage or not (self._chosen and self._ended):
            return "error", self._damage or "The table has no closing line: the run was cut off"
        return (None, None) if self._chosen[1] > 0 else ("fail", "It moved no data")


FORMAT = run_format("perftest", _SIGNATURE, _Test, printed="perftest")
