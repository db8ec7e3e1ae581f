"""Who is calling, on which store, and when."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from npi.model.ledger.events import Actor, Interface
from npi.store.database import Store

OPERATOR = "operator"
"""How records name an operator who gave no name."""

Scope = Literal["read", "plan", "decide", "evidence"]


@dataclass(frozen=True)
class Caller:
    """Who is calling a service, through which front end, and with which rights."""

    via: Interface
    name: str | None = None
    operator: bool = False
    """Has the database itself: may see everything and add evidence, but decides only as a named person."""
    administrator: bool = False
    scopes: frozenset[Scope] | None = None
    """What the token allows, for a caller who came with one."""
    program: str | None = None
    """The one program that the token is confined to."""

    @property
    def actor(self) -> Actor:
        return Actor(name=self.name or OPERATOR, via=self.via)


def _now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Context:
    """The store, the caller and the clock: the first argument of every service."""

    store: Store
    caller: Caller
    clock: Callable[[], datetime] = _now
