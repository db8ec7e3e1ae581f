"""Where a program's results, bugs and progress are pulled from, and how each sync went.

A source only asks. The operator's settings decide what it may reach.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from npi.model.base import MAX_SLUG_LENGTH, Frozen, Id, Ids, Slug
from npi.model.dates import Interval
from npi.model.diagnostics import Diagnostic, suggest
from npi.model.evidence.hostlist import HostList
from npi.model.program.quantities import Count

MAX_PATH_PARTS = 50
MAX_LABELS = 10
PATH_FIELDS = ("node", "build", "workload", "group", "run_by", "stack")
PLACEHOLDER = re.compile(r"\{([^{}/]*)\}")
_ADDRESS = re.compile(r"(https?://(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?)((?:/[\w.~%-]*)*)", re.I | re.A)

_MAX_PAUSE, _MAX_LATENESS = timedelta(days=1), timedelta(minutes=15)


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
    if parts[0] or ".." in parts or len(parts) > MAX_PATH_PARTS or not path.isprintable():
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


def _repository(name: str) -> str:
    if not re.fullmatch(r"[\w-]+/(?!\.+$)[\w.-]+", name, re.A):
        raise ValueError("This does not name a repository. Write it like example/firmware.")
    return name


def _project_key(key: str) -> str:
    if not re.fullmatch(r"[A-Za-z]\w*", key, re.A):
        raise ValueError(f'"{key}" is not a project\'s key. For the issue PLAT-12, write PLAT.')
    return key.upper()


_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4000)]
_Partitions = Annotated[_Text, AfterValidator(_partitions)]
_Address = Annotated[_Text, AfterValidator(server_address)]


class _Source(Frozen):
    id: Slug
    every: Interval | None = None
    """How long the worker waits after one sync before the next. Without it, the worker leaves it alone."""


class BaseSource(_Source):
    """A source of results. These keys supply what the results do not say themselves."""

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
    url: _Address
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


class TrackerSource(_Source):
    labels: Annotated[Ids, Field(max_length=MAX_LABELS)] = ()
    """An issue must have them all."""
    issue_type: Id | None = None


class JiraSource(TrackerSource):
    kind: Literal["jira_cloud", "jira_dc"]
    url: _Address
    site: _Address | None = None
    """Where people open it, if that is not `url`."""
    project: Annotated[Id, AfterValidator(_project_key)]
    jql: _Text | None = None
    reads: Literal["bugs", "progress"] = "bugs"
    severity: Id = "priority"
    """A field's name or id, or `labels`."""
    prefix: str = Field("", max_length=MAX_SLUG_LENGTH)
    """What stands before an issue's key in its task's id."""

    @property
    def wanted_type(self) -> str | None:
        return self.issue_type or ("Bug" if self.reads == "bugs" else None)

    @property
    def target(self) -> str:
        return f"{self.reads} of {self.project} at {self.url}"


class GitHubSource(TrackerSource):
    kind: Literal["github"]
    url: _Address = "https://api.github.com"
    repository: Annotated[Id, AfterValidator(_repository)]
    severity: Id = "labels"
    """`labels`, or the name of an issue field."""

    @model_validator(mode="after")
    def _labels_can_be_sent(self) -> Self:
        if any("," in label for label in self.labels):
            raise ValueError("GitHub cannot filter by a label with a comma. Write several like [bug, atlas].")
        return self

    @property
    def site(self) -> str:
        """Where people open it."""
        if self.url.endswith("/api/v3"):
            return self.url.removesuffix("/api/v3")
        return self.url.replace("://api.", "://", 1)

    @property
    def target(self) -> str:
        return f"bugs of {self.repository} at {self.url}"


EvidenceSource = FilesSource | PrometheusSource | SacctSource | SinfoSource
Tracker = JiraSource | GitHubSource
Source = Annotated[EvidenceSource | Tracker, Field(discriminator="kind")]


def bug_sources(sources: Iterable[Source]) -> list[Tracker]:
    trackers = (each for each in sources if isinstance(each, Tracker))
    return [each for each in trackers if isinstance(each, GitHubSource) or each.reads == "bugs"]


@dataclass(frozen=True)
class Health:
    failing: bool = False
    """Whether the last sync failed."""
    last_success: datetime | None = None
    last_added: datetime | None = None
    """When a sync last brought a new result."""
    last_error_time: datetime | None = None
    last_error: str | None = None
    """A failure, a rejected record or a warning. It stays after the source has recovered."""

    @property
    def warned(self) -> bool:
        """The last sync worked, but warned or rejected a record."""
        return (
            not self.failing and self.last_success is not None and self.last_error_time == self.last_success
        )

    @property
    def state(self) -> Literal["ok", "failing", "never_synced"]:
        return "failing" if self.failing else "ok" if self.last_success else "never_synced"

    def is_idle(self, now: datetime, every: timedelta | None = None) -> bool:
        """It worked, but nothing has synced it for long."""
        pause = every + _MAX_LATENESS if every else _MAX_PAUSE
        return not self.failing and self.last_success is not None and now - self.last_success > pause

    def next_sync(self, every: timedelta, now: datetime) -> datetime:
        """When the worker is due. A last sync that is dated ahead, by a wrong clock, does not put it off."""
        last = max(filter(None, (self.last_success, self.last_error_time)), default=None)
        return last + every if last and last <= now + _MAX_LATENESS else now


@dataclass(frozen=True)
class Synced:
    """One sync of one source. What it stored before a failure stays stored."""

    source: str
    added: int = 0
    duplicates: int = 0
    rejected: int = 0
    failures: tuple[Diagnostic, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()

    def __str__(self) -> str:
        counts = f"{self.added:,} added, {self.duplicates:,} already known, {self.rejected:,} rejected"
        return f"{self.source}: {'failed; ' * bool(self.failures)}{counts}"
