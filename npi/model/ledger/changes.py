"""What a revision changes that others must hear of, or agree to."""

from typing import Literal

from npi.model.base import Frozen


class Change(Frozen):
    """Something that the next review lists."""

    kind: Literal["bar", "signers", "roster", "evidence"]
    text: str
    loosens: bool = False
    """It is known to make a gate easier to pass."""
    group: str | None = None
    """The one product group that it concerns, if not all."""


class Guard(Frozen):
    """A change that waits until the right person confirms it."""

    kind: Literal["signers", "signoff", "roster"]
    text: str
    group: str | None = None
    appoints: tuple[str, ...] = ()


class Appointment(Frozen):
    """A new signer, and on whose word."""

    group: str
    signer: str
    confirmed_by: str
    as_administrator: bool


class GateTest(Frozen):
    """What a criterion has its gate look at. Unlike the criterion's id, it outlasts a renaming."""

    phase: str
    group: str | None
    subjects: tuple[str, ...]
    """The keys of its checks or metrics, in order."""
