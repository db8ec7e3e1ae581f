"""What is wrong with a criterion, test by test. A waiver records these, and covers no others."""

from collections.abc import Sequence
from typing import Literal

from npi.model.base import Frozen
from npi.model.formatting import format_number, truncated_items, truncated_list

How = Literal["silent", "warned", "failed", "below", "above", "cause"]
"""`below` and `above` are a value on that side of the bar. `failed` has no value that means anything.

`cause` is a test whose failures count towards a rate that misses its bar.
"""
SHARE = "share"
"""The unit of a value from 0 to 1 that is shown in percent."""


class Fault(Frozen):
    """One test, wrong in one way, on some nodes."""

    nodes: tuple[str, ...] = ()
    """Empty for a fault that no node explains, such as a rate."""
    test: str = ""
    """Its check, device and labels, as far as they are needed to tell it from the criterion's other tests."""
    how: How
    value: float | None = None
    unit: str | None = None

    def is_within(self, limit: float) -> bool:
        """Whether its value is no worse than that."""
        if self.value is None:
            return False
        slack = abs(limit) * 1e-12  # converting or averaging must not push it over
        return self.value >= limit - slack if self.how == "below" else self.value <= limit + slack

    def amount(self, value: float) -> str:
        if self.unit in (SHARE, "%"):
            return f"{format_number(round(100 * value, 4) if self.unit == SHARE else value)}%"
        return f"{format_number(value)} {self.unit or ''}".strip()

    @property
    def text(self) -> str:
        state = {"silent": "no usable result", "warned": "warning", "cause": "failures"}.get(
            self.how, "failed"
        )
        where = ", ".join(filter(None, (truncated_list(self.nodes), self.test)))
        state = state if self.value is None else f"at {self.amount(self.value)}"
        return f"{where}: {state}" if where else state


def faults_text(faults: Sequence[Fault], most: int = 10) -> str:
    return "; ".join(truncated_items([each.text for each in faults], most))
