"""The input (`Pull`) and output (`Delivery`) of every connector."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256
from itertools import islice
from typing import Any

from npi.formats.evidence import Supplied
from npi.formats.evidence.feed import Item
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.program.program import Program
from npi.model.program.sources import BaseSource

MAX_ITEMS = 1_000_000
"""From one file that is read whole, or one answer. They are held in memory until they are stored."""


@dataclass(frozen=True)
class Pull:
    """What a connector needs for one sync."""

    program: Program
    cursors: Mapping[str, str]
    """How far the source had been read when this sync began."""
    now: datetime

    def supplied(self, source: BaseSource, **from_path: Any) -> Supplied:
        given = source.model_dump(include=set(BaseSource.model_fields) - {"id", "every"}) | from_path
        given["group"] = given["group"] and self.program.group(given["group"]).id
        return Supplied(**given)


@dataclass(frozen=True)
class Delivery:
    """Items, and the cursors that lie just past them. They are stored together or not at all."""

    items: Sequence[Item] = ()
    cursors: Mapping[str, str | None] = field(default_factory=dict)
    """None forgets one."""
    time: datetime | None = None
    """For the results that hold none."""
    failures: Sequence[Diagnostic] = ()
    """Parts of the source that could not be read, while the rest could."""


def failure(code: str, message: str, remedy: str = "") -> InputError:
    return InputError(Diagnostic(code, message, remedy))


def key_of(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:32]


def bounded_list(items: Iterable[Item]) -> list[Item]:
    found = list(islice(items, MAX_ITEMS + 1))
    if len(found) > MAX_ITEMS:
        raise failure("too-large", f"It gives over {MAX_ITEMS:,} records at once", "Split it.")
    return found
