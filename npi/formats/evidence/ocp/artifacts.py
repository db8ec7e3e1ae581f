"""OCP 2.0 records, and the limits that they state. Records of the earlier layout use the same models."""

import operator
import re
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field, model_validator

from npi.formats.evidence.json_text import ToolRecord, as_list, as_object

_MAX_MATCHING_SECONDS = 0.1
_MAX_PATTERN_CHARACTERS = 1000

_SERIAL_KEY = re.compile(r"((dut|unit|system|chassis|product)[ _-]?)?(serial([ _-]?(number|no))?|sn)", re.I)
_BOUNDS = {"minimum": "GREATER_THAN_OR_EQUAL", "maximum": "LESS_THAN_OR_EQUAL"}


class Validator(ToolRecord):
    type: str
    value: Any

    def accepts(self, measured: Any) -> bool:
        if self.type not in _TESTS:
            raise ValueError(f'"{self.type}" is not a type of validator')
        return _TESTS[self.type](measured, self.value)

    def __str__(self) -> str:
        return f"{self.type.lower().replace('_', ' ')} {self.value}"


def _listed(limit: Any) -> list[Any]:
    return limit if isinstance(limit, list) else [limit]


def _matches(measured: Any, patterns: Any) -> bool:
    import regex  # unlike `re`, it can give up on a pattern that would take for ever

    if any(
        len(pattern) > _MAX_PATTERN_CHARACTERS or regex.search(r"\{[\d,]*\d{4}", pattern)
        for pattern in _listed(patterns)
    ):
        raise ValueError("A validator's pattern is too large")
    try:
        return any(
            regex.search(each, str(measured), timeout=_MAX_MATCHING_SECONDS) for each in _listed(patterns)
        )
    except (regex.error, TimeoutError):
        raise ValueError("A validator's pattern is wrong, or too slow to match") from None


def _ordered(holds: Callable[[float, float], bool]) -> Callable[[Any, Any], bool]:
    """Before version 2.0 a bound can be text, such as `Infinity`."""
    return lambda measured, limit: holds(_number(measured), _number(limit))


def _number(written: Any) -> float:
    try:
        return float(written)
    except (ValueError, TypeError):
        raise ValueError(f'A validator needs a number, and "{written}" is none') from None


_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "EQUAL": operator.eq,
    "NOT_EQUAL": operator.ne,
    "LESS_THAN": _ordered(operator.lt),
    "LESS_THAN_OR_EQUAL": _ordered(operator.le),
    "GREATER_THAN": _ordered(operator.gt),
    "GREATER_THAN_OR_EQUAL": _ordered(operator.ge),
    "REGEX_MATCH": _matches,
    "REGEX_NO_MATCH": lambda measured, patterns: not _matches(measured, patterns),
    "IN_SET": lambda measured, allowed: measured in _listed(allowed),
    "NOT_IN_SET": lambda measured, barred: measured not in _listed(barred),
}


class Part(ToolRecord):
    hardwareInfoId: str
    name: str = ""


class Dut(ToolRecord):
    hostname: str | None = None
    name: str | None = None
    """Free text: some diagnostics give the host, and others a fixed word."""
    dutInfoId: str | None = None
    parts: Annotated[list[Part], BeforeValidator(as_list)] = Field(
        default=[], validation_alias=AliasChoices("hardwareInfos", "hardwareComponents")
    )
    metadata: Any = None
    platformInfos: Any = None

    @property
    def serial(self) -> str | None:
        """The format has no field for it. The serial of a part, such as a GPU, is not the unit's."""
        stated = list(self.metadata.items()) if isinstance(self.metadata, dict) else []
        infos = (each.get("info") for each in _listed(self.platformInfos) if isinstance(each, dict))
        stated += (info.replace("=", ":").partition(":")[::2] for info in infos if isinstance(info, str))
        serials = (value for name, value in stated if _SERIAL_KEY.fullmatch(name.strip()))
        return next((str(each).strip() for each in serials if isinstance(each, str | int)), None)


class RunStart(ToolRecord):
    name: str
    dutInfo: Annotated[list[Dut], BeforeValidator(as_list)] = Field(default=[])


class RunEnd(ToolRecord):
    status: str
    result: str = "NOT_APPLICABLE"


class SeriesEnd(ToolRecord):
    measurementSeriesId: str | None = None
    totalCount: int | None = Field(
        default=None, validation_alias=AliasChoices("totalCount", "totalMeasurementCount")
    )


class Subcomponent(ToolRecord):
    name: str = ""
    location: str | None = None


class Diagnosis(ToolRecord):
    subcomponent: Subcomponent | None = None
    type: str = "UNKNOWN"
    verdict: str = Field(default="", validation_alias=AliasChoices("verdict", "symptom"))
    message: str | None = Field(default=None, validation_alias=AliasChoices("message", "msg"))
    hardwareInfoId: Annotated[list[str], BeforeValidator(as_list)] = Field(default=[])


class Measurement(ToolRecord):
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
