"""One bug, and what a verdict or a waiver keeps of it. They are tuples, since a program has thousands."""

from datetime import date
from typing import NamedTuple

from npi.model.bugs.words import Placing

MAX_BUGS = 200_000
MAX_TITLE_LENGTH, MAX_URL_LENGTH, MAX_SERIALS = 500, 2000, 1000
MAX_DAYS_TO_FIX = 3660
"""A later `fix_by` counts as none."""
MAX_BUG_NODES = 2000
"""Per criterion. The bugs that end last are kept, so the limit changes no date."""

EDITABLE = ("fix_by", "owner", "phase", "criterion")


class Bug(NamedTuple):
    """A file or a tracker gives the fields up to `done`. Stores hold the order, so add only at the end."""

    id: str
    title: str = ""
    severity: str = ""
    status: str = ""
    owner: str = ""
    phase: str = ""
    axis: str = ""
    group: str = ""
    fix_by: date | None = None
    criterion: str = ""
    serials: tuple[str, ...] = ()
    fixed_in: str = ""
    url: str = ""
    tracker_id: str = ""
    """It stays the same when the issue is moved and gets another `id`."""
    done: bool | None = None
    """The tracker's own word on whether that status is closed, such as Jira's status category."""

    key: int = 0
    """npi's number for it, which never changes."""
    origin: str = ""
    """The file or source that last listed it."""
    vanished: bool = False
    """It was open when its origin stopped listing it."""
    settled: bool = False
    """A person has closed it in npi."""
    opened: int = 0
    """Where the ledger stood when it last opened."""
    dated: date | None = None
    """The day on which it opened or got its `fix_by`, whichever is later."""
    edited: tuple[tuple[str, str], ...] = ()
    """The fields that a person gave in npi, each with what the origin said."""
    note: str = ""
    """That person's sentence."""

    def is_open(self, placing: Placing) -> bool:
        """A status that cannot be placed counts as open."""
        return not self.settled and placing.is_open(self.status, self.done) is not False


STATED = Bug._fields.index("key")
"""How many of the fields an origin gives."""


class BlockingBug(NamedTuple):
    """An open bug that a criterion waits for."""

    id: str
    title: str
    severity: str
    """Empty if it cannot be placed."""
    unplaced: str
    """Such as `severity "Hot"`."""
    owner: str
    axis: str
    fix_by: date | None
    passed: bool
    dated: date
    key: int
    opened: int


class WaivedBug(NamedTuple):
    id: str
    severity: str
    key: int
    opened: int

    def covers(self, bug: BlockingBug) -> bool:
        """False once the bug has reopened or become more severe. An unknown severity is the worst."""
        return (self.key, self.opened) == (bug.key, bug.opened) and self.severity <= bug.severity
