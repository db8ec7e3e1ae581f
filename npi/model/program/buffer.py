"""Baselines, the one shared buffer, and how uncertain the estimates are taken to be."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import Field, NaiveDatetime, model_validator

from npi.model.base import Frozen

SizingMethod = Literal["half-chain", "root-sum-squares", "p80"]

_Percent = Annotated[float, Field(ge=0, le=100)]

Distribution = Literal["triangular", "pert"]


class BufferSettings(Frozen):
    method: SizingMethod = "half-chain"
    amber: tuple[_Percent, _Percent] = (15, 75)
    red: tuple[_Percent, _Percent] = (30, 90)
    """The percentage used above which a zone begins: with none of the chain completed, and with all of it."""

    @model_validator(mode="after")
    def _red_lies_above_amber(self) -> Self:
        if any(red < amber for amber, red in zip(self.amber, self.red, strict=True)):
            raise ValueError("The red zone begins below the amber one. Raise red, or lower amber.")
        return self


class Baselined(Frozen):
    """The unpadded forecast of one moment, and the commitment made on it. The gap is the buffer."""

    kind: Literal["baselined"] = "baselined"
    phase: str | None
    """The gate that is committed to; None for the plan's finish."""
    forecast: NaiveDatetime
    no_earlier_than: bool = False
    commitment: date
    method: SizingMethod | Literal["stated"]
    chain_days: float
    """Working days that were left until the forecast."""
    evidence: int
    """How far the evidence had got, so that this moment can be assessed again."""
    reason: str = ""


class RiskSettings(Frozen):
    best_percent: Annotated[float, Field(ge=0, le=100)] = 90
    worst_percent: Annotated[float, Field(ge=100, le=1000)] = 150
    """The range of work that states none, as a percentage of its estimate."""
    distribution: Distribution = "triangular"
    correlation: Annotated[float, Field(ge=0, le=1)] = 0
    """How far all tasks run long or short together."""
