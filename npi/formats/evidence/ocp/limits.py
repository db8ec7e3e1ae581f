"""Whether a measurement keeps to the limits that its diagnostic states."""

import operator
from collections.abc import Callable
from typing import Any

from npi.formats.evidence.json_text import Shape

_MAX_MATCHING_SECONDS = 0.1
_MAX_PATTERN_CHARACTERS = 1000


class Validator(Shape):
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
