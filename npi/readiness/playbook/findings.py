"""What an audit says."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    subject: str
    """A node of the graph, a product group or a build."""
    text: str
    days: float | None = None
    """The working days at stake, where they were computed."""


@dataclass(frozen=True)
class Audit:
    id: str
    title: str
    state: Literal["flagged", "clear", "not_checked"]
    summary: str
    remedy: str = ""
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class Practice:
    id: str
    title: str
    remedy: str

    def judged(self, findings: Iterable[Finding], flagged: str, clear: str) -> Audit:
        if found := tuple(findings):
            return Audit(self.id, self.title, "flagged", flagged, self.remedy, found)
        return Audit(self.id, self.title, "clear", clear)

    def not_checked(self, why: str, remedy: str = "") -> Audit:
        """With nothing to look at, an audit is never clear."""
        return Audit(self.id, self.title, "not_checked", why, remedy)
