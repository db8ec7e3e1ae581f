"""Who is calling, on which store, and when."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from npi.model.acts import Actor, Interface
from npi.store.database import Store


@dataclass(frozen=True)
class Caller:
    via: Interface
    name: str | None = None
    operator: bool = False
    """Has the database itself: may see everything and add evidence, but decides only as a named person."""
    administrator: bool = False

    @property
    def actor(self) -> Actor:
        return Actor(name=self.name or "operator", via=self.via)


def _now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Context:
    """The first argument of every service."""

    store: Store
    caller: Caller
    clock: Callable[[], datetime] = _now
