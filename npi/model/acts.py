"""What people do to a program. Each act is one entry of its ledger."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from npi.model.base import Frozen
from npi.model.buffer import Baselined
from npi.model.criteria import CriterionState
from npi.model.duration import Length
from npi.model.reviews import ReviewFrozen

Interface = Literal["cli", "dashboard", "api", "demo"]


class Actor(Frozen):
    name: str
    via: Interface


class Revised(Frozen):
    kind: Literal["revised"] = "revised"
    revision: int
    digest: str
    build: dict[str, str]
    reason: str = ""


class Seen(Frozen):
    """One criterion as a signer saw it."""

    definition: str
    state: CriterionState
    build: dict[str, str]


class GroupAct(Frozen):
    phase: str
    group: str


class Approved(GroupAct):
    kind: Literal["approved"] = "approved"
    seen: dict[str, Seen]
    reason: str = ""


class WentStale(GroupAct):
    kind: Literal["went_stale"] = "went_stale"
    reason: str


class Vetoed(GroupAct):
    kind: Literal["vetoed"] = "vetoed"
    reason: str
    lifts_when: str = ""
    estimate: Length | None = None
    tasks: tuple[str, ...] = ()


class Lifted(GroupAct):
    kind: Literal["lifted"] = "lifted"
    reason: str


class Exited(Frozen):
    kind: Literal["exited"] = "exited"
    phase: str
    carried_over: tuple[str, ...] = ()
    reason: str = ""


Act = Annotated[
    Revised | Approved | WentStale | Vetoed | Lifted | Exited | Baselined | ReviewFrozen,
    Field(discriminator="kind"),
]


class Entry(Frozen):
    number: int
    time: datetime
    actor: Actor
    act: Act
    hash: str
