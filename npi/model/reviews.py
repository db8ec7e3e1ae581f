"""Frozen phase reviews."""

from typing import Literal

from npi.model.base import Frozen


class ReviewFrozen(Frozen):
    kind: Literal["review_frozen"] = "review_frozen"
    number: int
    phase: str
    evidence_mark: int
