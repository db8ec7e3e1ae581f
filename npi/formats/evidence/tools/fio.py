"""fio, as text and as JSON."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from npi.formats.evidence.feed import Feed, Format, Items
from npi.formats.evidence.json_text import as_object
from npi.formats.evidence.printed import (
    Line,
    Run,
    Signature,
    keep,
    printed_time,
    read_reports,
    run_format,
    spoiled,
)
from npi.formats.evidence.values import unix_time
from npi.model.evidence.results import Result, Status

_CHECK = "fio"
_DIRECTIONS = ("read", "write", "trim")
_SIGNATURE = Signature(r": \(groupid=\d+, jobs=\d+\): err=|: \(g=\d+\): rw=")
_JOB = re.compile(r"(\S.{0,200}?): \(groupid=\d+, jobs=\d+\): err= *(\d+)(?:.*pid=\d+: (.*))?")
_NEW = re.compile(r"(read|write|trim): IOPS=([\d.]{1,12})([kM]?), BW=([\d.]{1,12})([kKMGT]?i?)B/s")
_OLD = re.compile(r"(read|write|trim) ?: io=.{1,20}, bw=([\d.]{1,12}) ?([KMGT]?)B/s, iops=(\d{1,12}) ?,")
_FAILURE = re.compile(r"^(fio: .*(io_u error|err=\d|failed|No space left)|\w+: (bad \w+|verify failed)).*")
_STOPPED = "fio: terminating on signal"
_MICROSECONDS = {"nsec": 0.001, "usec": 1.0, "msec": 1000.0}


class _Flow(NamedTuple):
    bytes_per_s: float
    iops: float
    p99: float | None = None
    """Microseconds to complete."""


@dataclass
class _Job:
    name: str
    error: int
    host: str | None = None
    flows: dict[str, _Flow] = field(default_factory=dict)
    planned: tuple[str, ...] = ()
    """The directions that its `rw` asks for."""


def _directions(rw: str) -> tuple[str, ...]:
    return ("read", "write") if rw.endswith("rw") else tuple(way for way in _DIRECTIONS if way in rw)


def _results(jobs: Sequence[_Job], shared: Result, trouble: tuple[Status, str] | None) -> Iterator[Result]:
    """The clones of a job, which `numjobs` makes, are added up."""
    clones = defaultdict[tuple[str | None, str], list[_Job]](list)
    for job in jobs:
        clones[job.host, job.name].append(job)
    if failed := next((job for job in jobs if job.error), None):
        trouble = "fail", f"The job {failed.name} ended with error {failed.error}"
    if not (jobs and all(any(job.flows for job in each) for each in clones.values())):
        trouble = trouble or ("error", "A job read and wrote nothing")
    hosts = dict.fromkeys(job.host or shared.node for job in jobs) or [shared.node]
    results = [shared._replace(check=_CHECK, status="pass", node=host) for host in hosts]
    for (host, name), alike in clones.items():
        own = shared._replace(node=host or shared.node, labels={"test": name})
        results += (each for way in _DIRECTIONS for each in _metrics(way, alike, own))
        if trouble and not any(job.flows for job in alike):  # so that an older figure stops counting
            results += (own._replace(metric=f"fio_{way}_bandwidth") for way in alike[0].planned)
    return spoiled(results, *trouble) if trouble else iter(results)


def _metrics(way: str, jobs: Sequence[_Job], own: Result) -> Iterator[Result]:
    if not (flows := [job.flows[way] for job in jobs if way in job.flows]):
        return
    megabytes = round(sum(flow.bytes_per_s for flow in flows) / 1e6, 6)
    yield own._replace(metric=f"fio_{way}_bandwidth", value=megabytes, unit="MB/s")
    yield own._replace(metric=f"fio_{way}_iops", value=sum(flow.iops for flow in flows))
    if tails := [flow.p99 for flow in flows if flow.p99]:
        yield own._replace(metric=f"fio_{way}_latency_p99", value=round(max(tails), 3), unit="us")


class _Text(Run):
    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._jobs: list[_Job] = []
        self._planned: dict[str, tuple[str, ...]] = {}
        self._trouble: tuple[Status, str] | None = None
        self._date = self._way = ""
        self._scale = 0.0
        self._summing = self._ended = False

    def is_followed_by(self, line: Line) -> bool:
        if re.search(r": \(g=\d+\): rw=|^fio-\d", line.text):
            return bool(self._jobs or self._trouble)
        return self._summing and bool(_JOB.match(line.text))

    def add(self, line: Line) -> bool:
        text = line.text.strip()
        if found := _JOB.match(text):
            keep(
                self.feed,
                self._jobs,
                _Job(found[1], int(found[2][:9]), planned=self._planned.get(found[1], ())),
            )
            self._date, self._way = found[3] or "", ""
        elif found := re.match(r"(\S.{0,200}?): \(g=\d+\): rw=(\w+)", text):
            self._planned[found[1]] = _directions(found[2])
        elif found := _FAILURE.match(text):
            self._trouble = "fail", found[0]
        elif _STOPPED in text:
            self._trouble = self._trouble or ("error", "It was stopped by a signal")
        elif text.startswith("Run status group"):
            self._summing, self._ended = True, False
        elif self._summing and re.match(r"(READ|WRITE|TRIM|MIXED): .*msec$", text):
            self._ended = True
        elif self._jobs and not self._summing:
            return self._figures(line.number, text)
        else:
            return False
        return True

    def _figures(self, number: int, text: str) -> bool:
        flows = self._jobs[-1].flows
        try:
            if found := _NEW.match(text):
                iops = float(found[2]) * _multiple(found[3], 1000)
                rate = float(found[4]) * _multiple(found[5], 1024 if "i" in found[5] else 1000)
                self._way, flows[found[1]] = found[1], _Flow(rate, iops)
            elif found := _OLD.match(text):
                rate = float(found[2]) * _multiple(found[3], 1024)
                self._way, flows[found[1]] = found[1], _Flow(rate, float(found[4]))
            elif re.match(r"(read|write|trim) ?:", text):
                raise ValueError
            elif found := re.match(r"(\w*) ?percentiles \((\w+)\)", text):
                self._scale = _MICROSECONDS.get(found[2], 0) if found[1] != "slat" else 0
            elif self._way and (found := re.search(r" 99\.00th=\[ *(\d{1,12})\]", text)) and self._scale:
                flows[self._way] = flows[self._way]._replace(p99=int(found[1]) * self._scale)
        except ValueError:
            self._trouble = self._trouble or ("error", f"Line {number} is damaged")
            return True
        return bool(found)

    def results(self, shared: Result) -> Iterator[Result]:
        with suppress(ValueError):
            shared = shared._replace(time=printed_time(self._date, self.feed.zone))
        cut = None if self._ended else ("error", "It has no `Run status`: the run was cut off")
        jobs = self._jobs or [_Job(name, 0, planned=ways) for name, ways in self._planned.items()]
        return _results(jobs, shared, self._trouble or cut)  # type: ignore[arg-type]


def _multiple(prefix: str, base: int) -> int:
    return int(base ** ("KMGT".find(prefix[0].upper()) + 1)) if prefix.strip("i") else 1


def _report(feed: Feed, document: Any, shared: Result) -> Iterator[Result]:
    report = as_object(document)
    written = map(as_object, report["client_stats"] if "client_stats" in report else report["jobs"])
    jobs = [_job(feed, each) for each in written if each["jobname"] != "All clients"]
    if "timestamp" in report:
        shared = shared._replace(time=unix_time(report["timestamp"]))
    is_stopped = _STOPPED in feed.source.head
    return _results(jobs, shared, ("error", "It was stopped by a signal") if is_stopped else None)


def _job(feed: Feed, written: dict[str, Any]) -> _Job:
    job = _Job(str(written["jobname"]), int(written["error"]), feed.host(str(written.get("hostname", ""))))
    job.planned = _directions(str(as_object(written.get("job options", {})).get("rw", "")))
    for way in _DIRECTIONS:
        flow = as_object(written[way] if way != "trim" else written.get(way, {"io_bytes": 0}))
        if flow["io_bytes"]:
            name = next((name for name in ("clat_ns", "lat_ns", "clat") if _p99(flow, name)), "")
            p99 = _p99(flow, name) / (1000 if name.endswith("_ns") else 1)
            figures = (
                float(flow["bw_bytes"] if "bw_bytes" in flow else float(flow["bw"]) * 1024),
                float(flow["iops"]),
                p99,
            )
            if not all(0 <= each < 1e30 for each in figures):
                raise ValueError(f"The job {job.name} has a figure that is not a number")
            job.flows[way] = _Flow(*figures)
    return job


def _p99(flow: dict[str, Any], name: str) -> float:
    return float(as_object(as_object(flow.get(name, {})).get("percentile", {})).get("99.000000", 0))


def _read_json(feed: Feed) -> Items:
    return read_reports(feed, _CHECK, _report)


JSON = Format("fio JSON", Signature(r'"fio version"\s*:'), _read_json, of_reports=True, printed="fio")
TEXT = run_format("fio", _SIGNATURE, _Text, printed="fio")
