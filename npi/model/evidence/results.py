"""Results from a cluster, and the way to ask for them once they are stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

import orjson

from npi.model.evidence.vocabulary import SERIAL, SINCE

Status = Literal["pass", "warn", "fail", "error", "skipped"]


class Result(NamedTuple):
    """One outcome of a check, or one measurement. A tuple, since there are millions.

    A measurement's `status` is None unless its run went wrong, and then its `value` may be None.
    """

    time: datetime | None
    """When it ran. None only between reading a file that holds no time and storing it."""
    check: str | None = None
    status: Status | None = None
    metric: str | None = None
    value: float | None = None
    unit: str | None = None
    node: str | None = None
    """A host, or the host list of a run that spans several."""
    device: str | None = None
    job: str | None = None
    workload: str | None = None
    group: str | None = None
    run_by: str | None = None
    stack: str | None = None
    gpus: int | None = None
    build: str | None = None
    """As `firmware=1.2,hardware=DVT1`, or the bare name of one component's version."""
    message: str | None = None
    labels: Mapping[str, str] = MappingProxyType({})
    origin: str | None = None
    """The file and line of the raw record."""
    identifying: tuple[str, ...] | None = None
    """The labels that identify its test, in the own format. `identity` knows those of the tools."""

    @property
    def serial(self) -> str | None:
        return self.labels.get(SERIAL)


def field_slice(first: str, last: str) -> slice:
    """Those fields of a `Result`, and all between. For millions, slicing is much quicker than naming each."""
    return slice(Result._fields.index(first), Result._fields.index(last) + 1)


PER_RESULT_LABELS = frozenset({SINCE})
"""These differ from one result to the next, and so are no part of a series."""


class Subject(NamedTuple):
    """A check or a metric. Names match whatever their letter case."""

    kind: Literal["check", "metric"]
    name: str

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.name.casefold()}"


class Series(NamedTuple):
    """All that the successive results of one check or metric on one device have in common."""

    id: int
    subject: Subject
    unit: str | None
    node: str | None
    device: str | None
    workload: str | None
    group: str | None
    run_by: str | None
    stack: str | None
    gpus: int | None
    build: str | None
    labels: Mapping[str, str]
    identifying: tuple[str, ...] | None = None


class Record(NamedTuple):
    """A stored result."""

    series: Series
    time: datetime
    status: Status | None
    value: float | None
    details: str
    """JSON, decoded on demand: judging seldom needs the job, the message or the per-result labels."""
    origin: str | None
    batch: int

    @property
    def job(self) -> str | None:
        return self._detail("job")

    @property
    def message(self) -> str | None:
        return self._detail("message")

    @property
    def labels(self) -> dict[str, str]:
        decoded: dict[str, Any] = orjson.loads(self.details)
        return {**self.series.labels, **{k: v for k, v in decoded.items() if k in PER_RESULT_LABELS}}

    def _detail(self, name: str) -> str | None:
        text: str | None = orjson.loads(self.details).get(name)
        return text

    def as_result(self) -> Result:
        series, (kind, name) = self.series, self.series.subject
        shared = {key: value for key, value in series._asdict().items() if key in Result._fields}
        own = {key: getattr(self, key) for key in ("status", "value", "job", "message", "labels", "origin")}
        fields: dict[str, Any] = {**shared, **own, kind: name}
        return Result(self.time, **fields)


class Tally(NamedTuple):
    """The results of one series that have one status. The figures are None if none has a value."""

    series: Series
    status: Status | None
    results: int
    first: datetime
    last: datetime
    lowest: float | None
    highest: float | None
    total: float | None


class Step(NamedTuple):
    """The results of one interval that have one status."""

    last: datetime
    status: Status | None
    results: int
    lowest: float | None
    highest: float | None
    total: float | None


@dataclass(frozen=True)
class Selection:
    """The results of those series that ran in `since <= time <= until`."""

    series: tuple[int, ...]
    since: datetime | None
    until: datetime
    statuses: tuple[Status | None, ...] | None = None
    details: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """`job` or a per-result label, and the values that it may have."""
    outside: tuple[float | None, float | None] | None = None
    """The value must be below the first or above the second. Only `counts` and `latest` take it."""


@dataclass(frozen=True)
class Batch:
    """One delivery of results. A result counts in the first batch that holds it and is not withdrawn."""

    number: int
    time: datetime
    by: str
    via: str
    origin: str
    added: int
    duplicates: int
    rejected: int
    earliest: datetime
    """When the oldest result that it delivered ran."""
    newest: datetime
