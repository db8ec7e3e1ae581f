"""The records of version 2.0. Those of the layout before it are read into the same shapes."""

from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field, model_validator

from npi.formats.evidence.json_text import Shape, as_list, as_object
from npi.formats.evidence.ocp.limits import Validator

_BOUNDS = {"minimum": "GREATER_THAN_OR_EQUAL", "maximum": "LESS_THAN_OR_EQUAL"}


class Part(Shape):
    hardwareInfoId: str
    name: str = ""


class Dut(Shape):
    hostname: str | None = None
    name: str | None = None
    """Free text: some diagnostics give the host, and others a fixed word."""
    dutInfoId: str | None = None
    parts: Annotated[list[Part], BeforeValidator(as_list)] = Field(
        default=[], validation_alias=AliasChoices("hardwareInfos", "hardwareComponents")
    )


class RunStart(Shape):
    name: str
    dutInfo: Annotated[list[Dut], BeforeValidator(as_list)] = Field(default=[])


class RunEnd(Shape):
    status: str
    result: str = "NOT_APPLICABLE"


class Subcomponent(Shape):
    name: str = ""
    location: str | None = None


class Diagnosis(Shape):
    subcomponent: Subcomponent | None = None
    type: str = "UNKNOWN"
    verdict: str = Field(default="", validation_alias=AliasChoices("verdict", "symptom"))
    message: str | None = Field(default=None, validation_alias=AliasChoices("message", "msg"))
    hardwareInfoId: Annotated[list[str], BeforeValidator(as_list)] = Field(default=[])


class Measurement(Shape):
    """Also the start of a series, which has no value, and its elements, which have no name."""

    name: str = ""
    unit: str | None = None
    value: Any = None
    hardwareInfoId: str | None = None
    subcomponent: Subcomponent | None = None
    measurementSeriesId: str | None = None
    validators: Annotated[list[Validator], BeforeValidator(as_list)] = Field(default=[])

    @model_validator(mode="before")
    @classmethod
    def _from_the_earlier_layout(cls, written: Any) -> Any:
        outer = as_object(written)
        flat = outer | as_object(outer.get("info", {})) | as_object(outer.get("element", {}))
        bounds = as_object(flat.get("range") or {})
        limits = [
            {"type": test, "value": bounds[end]}
            for end, test in _BOUNDS.items()
            if bounds.get(end) is not None
        ]
        if allowed := as_object(flat.get("validValues") or {}).get("values"):
            limits.append({"type": "IN_SET", "value": allowed})
        return flat | {"validators": limits} if limits else flat
