"""How pulling from a source went."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from npi.model.diagnostics import Diagnostic

_LONGEST_PAUSE = timedelta(days=1)


@dataclass(frozen=True)
class Health:
    failing: bool = False
    """Whether the last sync failed."""
    last_success: datetime | None = None
    last_added: datetime | None = None
    """When a sync last brought a new result."""
    last_error_time: datetime | None = None
    last_error: str | None = None
    """A failure or a rejected record. It stays after the source has recovered."""

    @property
    def state(self) -> Literal["ok", "failing", "never_synced"]:
        return "failing" if self.failing else "ok" if self.last_success else "never_synced"

    def is_idle(self, now: datetime) -> bool:
        """It worked, but nothing has synced it for long."""
        return not self.failing and self.last_success is not None and now - self.last_success > _LONGEST_PAUSE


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
