"""The user's choices for a merge's conflicts, and the merge's outcome."""

from dataclasses import dataclass, field
from typing import Any, Literal

from npi.formats.merge.trees import KeyPath

ALL = "all"
ROW = "row"
"""Ends the path of a conflict that asks whether a row is that task. If the file wins, it is."""


@dataclass(frozen=True)
class Choices:
    """Each holds keys of conflicts, or ids of missing tasks, or `ALL`."""

    take: frozenset[str] = frozenset()
    """Conflicts that the file wins."""
    keep: frozenset[str] = frozenset()
    """Conflicts that the tool wins, and missing tasks that stay and are not proposed again."""
    retire: frozenset[str] = frozenset()
    """Missing tasks that go."""

    def winner(self, key: str) -> Literal["tool", "file"] | None:
        """Of a conflict. A choice by name overrides `all`."""
        for name in (key, ALL):
            if name in self.take or name in self.keep:
                return "file" if name in self.take else "tool"
        return None


@dataclass(frozen=True)
class Change:
    """Values are as in the program file. None is no value."""

    path: KeyPath
    action: Literal["add", "change", "remove", "reorder"]
    before: Any = None
    after: Any = None

    @property
    def key(self) -> str:
        return ".".join(self.path)


@dataclass(frozen=True)
class Conflict:
    """Both sides changed it since the last import."""

    path: KeyPath
    base: Any
    tool: Any
    file: Any
    winner: Literal["tool", "file"] | None

    @property
    def asks_for_row(self) -> bool:
        return self.path[0] == "tasks" and self.path[2:] == (ROW,)

    @property
    def key(self) -> str:
        return ".".join(self.path)


@dataclass(frozen=True)
class MissingTask:
    """It was in the last import, and is not in the file."""

    id: str
    name: str
    edited: bool
    """In the tool, since that import."""
    state: Literal["proposed", "retired", "kept"]


@dataclass
class Outcome:
    changes: list[Change] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    missing: list[MissingTask] = field(default_factory=list)
    kept_edits: int = 0
    """Values that were edited in the tool, and that the file still has as they were."""

    @property
    def unsettled(self) -> list[Conflict]:
        return [conflict for conflict in self.conflicts if conflict.winner is None]
