"""What verifying a ledger finds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    entry: int | None
    text: str


@dataclass(frozen=True)
class Audit:
    entries: int
    newest_hash: str
    fault: Fault | None
    """The first that was found."""
    matched: int | None = None
    """The entry whose hash was given."""

    @property
    def intact(self) -> bool:
        return self.fault is None
