"""How uncertain the estimates are taken to be."""

from typing import Annotated, Literal

from pydantic import Field

from npi.model.base import Frozen

Distribution = Literal["triangular", "pert"]


class RiskSettings(Frozen):
    best_percent: Annotated[float, Field(ge=0, le=100)] = 90
    worst_percent: Annotated[float, Field(ge=100, le=1000)] = 150
    """The range of work that states none, as a percentage of its estimate."""
    distribution: Distribution = "triangular"
    correlation: Annotated[float, Field(ge=0, le=1)] = 0
    """How far all tasks run long or short together."""
