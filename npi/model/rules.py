"""What each kind of rule asks of the evidence. `npi.gating.rules` judges them."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from npi.model.base import Frozen, Id
from npi.model.duration import Age


class EvidenceRule(Frozen):
    """The filters that every rule on results shares."""

    max_age: Age | None = None
    workload: Id | None = None
    stack: Id | None = None
    labels: dict[Id, str] = Field(default_factory=dict)


class AllPass(EvidenceRule):
    """Each roster node's latest result passes."""

    kind: Literal["all_pass"]
    check: Id
    accept_warn: bool = False


class Threshold(EvidenceRule):
    """The latest measurement is within the bar."""

    kind: Literal["threshold"]
    metric: Id
    at_least: float | None = None
    at_most: float | None = None
    unit: Id | None = None
    per: Literal["run", "node"] = "run"

    @model_validator(mode="after")
    def _has_a_bar(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise ValueError("A threshold needs a bar. Add at_least or at_most.")
        if self.at_least is not None and self.at_most is not None and self.at_least > self.at_most:
            raise ValueError("at_least is above at_most, so nothing can pass. Swap them.")
        return self


Rule = Annotated[AllPass | Threshold, Field(discriminator="kind")]
