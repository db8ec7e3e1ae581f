"""Results from a cluster, and the way to ask for them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from types import MappingProxyType
from typing import Literal, NamedTuple, Protocol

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


@dataclass(frozen=True)
class Selection:
    """Results of one check or one metric, that ran in `since < time <= until`."""

    check: str | None = None
    metric: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    equal: Mapping[str, str] = field(default_factory=dict)
    """Fields of `Result` that must have these values."""


class Evidence(Protocol):
    def results(self, selection: Selection) -> Sequence[Result]:
        """Oldest first."""
