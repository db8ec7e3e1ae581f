"""Where a program's results are pulled from. A source only asks: the operator's settings allow."""

import re
from datetime import timedelta
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from npi.model.base import Frozen, Id, Slug
from npi.model.diagnostics import suggest
from npi.model.hostlist import HostList
from npi.model.intervals import Interval
from npi.model.quantities import Count

MOST_PATH_PARTS = 50
PATH_FIELDS = ("node", "build", "workload", "group", "run_by", "stack")
PLACEHOLDER = re.compile(r"\{([^{}/]*)\}")
_ADDRESS = re.compile(r"(https?://(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?)((?:/[\w.~%-]*)*)", re.I | re.A)


def server_address(text: str) -> str:
    """In the one spelling by which a source and the operator's list are compared."""
    if not (parts := _ADDRESS.fullmatch(text)):
        # The text is not repeated, since it may hold a password.
        raise ValueError(
            "This is not a server's address. Write it like https://prometheus.example.com:9090, "
            "with no password or query."
        )
    return parts[1].lower() + parts[2].rstrip("/")


def _pattern(path: str) -> str:
    parts = path.split("/")
    if parts[0] or ".." in parts or len(parts) > MOST_PATH_PARTS or not path.isprintable():
        raise ValueError(f'"{path}" is not a full path. Write it like /data/health/*.jsonl, with no "..".')
    if parts[-1] in ("", ".", "**"):
        raise ValueError(f'"{path}" names folders. End it with a pattern for files, such as /*.jsonl.')
    names = PLACEHOLDER.findall(path)
    for name in names:
        if name not in PATH_FIELDS:
            raise ValueError(f'A path cannot supply "{name}". {suggest(name, PATH_FIELDS)}')
        if names.count(name) > 1:
            raise ValueError(f"The path has {{{name}}} twice. Write * for the second.")
    return path


def _partitions(names: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*(\s*,\s*\w[\w.-]*)*", names, re.A):
        raise ValueError(f'"{names}" does not name partitions. Write it like pilot or pilot,burn-in.')
    return "".join(names.split())


_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4000)]
_Partitions = Annotated[_Text, AfterValidator(_partitions)]


class BaseSource(Frozen):
    """The keys after `id` supply what the results do not say themselves."""

    id: Slug
    node: HostList | None = None
    build: Id | None = None
    workload: Id | None = None
    group: Id | None = None
    run_by: Id | None = None
    stack: Id | None = None
    gpus: Count | None = None


class FilesSource(BaseSource):
    kind: Literal["files"]
    path: Annotated[_Text, AfterValidator(_pattern)]

    @property
    def target(self) -> str:
        return self.path


class PrometheusSource(BaseSource):
    kind: Literal["prometheus"]
    url: Annotated[_Text, AfterValidator(server_address)]
    query: _Text
    metric: Id | None = None
    unit: Id | None = None
    step: Interval = timedelta(minutes=1)
    delay: Interval = timedelta(minutes=1)
    """How long a sample may take to reach the server. Newer points wait, since they can still change."""
    backfill: Interval = timedelta(days=1)

    @property
    def target(self) -> str:
        return f"{self.query} at {self.url}"


class SlurmSource(BaseSource):
    partition: _Partitions | None = None

    @property
    def target(self) -> str:
        return f"partition {self.partition}" if self.partition else "every partition"


class SacctSource(SlurmSource):
    kind: Literal["sacct"]
    backfill: Interval = timedelta(days=7)


class SinfoSource(SlurmSource):
    kind: Literal["sinfo"]


EvidenceSource = Annotated[
    FilesSource | PrometheusSource | SacctSource | SinfoSource, Field(discriminator="kind")
]
