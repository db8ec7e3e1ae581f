"""Risks: events that may lengthen a task. They count in simulated runs, never in the unpadded forecast."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, PlainSerializer, StringConstraints

from npi.model.base import Frozen, Id
from npi.model.dates import Day
from npi.model.formatting import one_line, truncated
from npi.model.plan.duration import Length

MAX_RISKS, MAX_RISK_TEXT = 5_000, 10_000
_MAX_QUOTED = 80

RiskState = Literal["open", "retired", "occurred"]


def as_probability(value: object) -> float:
    text = str(value).strip()
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        number = -1
    if not text.endswith("%") and 1 < number <= 100:
        raise ValueError(f'"{text}" could be a percentage or a score. Write it like 40% or 0.4.')
    if not 0 <= (share := round(number / 100 if text.endswith("%") else number, 8)) <= 1:
        raise ValueError(f'"{text}" is not a probability. Write it like 40% or 0.4.')
    return share


def percent_text(share: float) -> str:
    return f"{abs(share) * 100:.6f}".rstrip("0").rstrip(".") + "%"


Probability = Annotated[
    float,
    BeforeValidator(as_probability, json_schema_input_type=float | str),
    PlainSerializer(percent_text, return_type=str),
]
_Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_RISK_TEXT)]


class Risk(Frozen):
    id: Id
    name: _Text = ""
    probability: Probability
    impact: Length
    task: Id
    owner: Id | None = None
    mitigation: _Text = ""
    retire_by: Day | None = None
    state: RiskState = "open"
    """Only an open one is drawn. The delay of one that has occurred belongs in its task's time left."""

    @property
    def title(self) -> str:
        return self.name or self.id

    def is_overdue(self, today: date | None) -> bool:
        """A passed `retire_by` retires nothing: the risk is still drawn."""
        return self.state == "open" and bool(today and self.retire_by and self.retire_by < today)

    def written(self) -> dict[str, Any]:
        """Its keys as in the program file, without the id."""
        return self.model_dump(mode="json", exclude_defaults=True, exclude={"id"})


def risk_changes(old: Sequence[Risk], new: Sequence[Risk]) -> Iterator[str]:
    """Each completes "The revision ...", and calls the risk by its name."""
    if old is new:
        return
    before = {risk.id: risk for risk in old}
    for risk in new:
        if (was := before.pop(risk.id, None)) is None:
            terms = f'{percent_text(risk.probability)} of {risk.impact} on "{risk.task}"'
            yield f"added the risk {_quoted(risk.title)} ({terms})"
        elif was is not risk and was != risk:
            then, now = ({"state": "open"} | each.written() for each in (was, risk))
            fields = (
                f"{key} from {_shown(key, then.get(key))} to {_shown(key, now.get(key))}"
                for key in Risk.model_fields
                if then.get(key) != now.get(key)
            )
            yield f"changed the risk {_quoted(risk.title)}: {', '.join(fields)}"
    yield from (f"removed the risk {_quoted(risk.title)}" for risk in before.values())


def _shown(key: str, value: str | None) -> str:
    if value is None:
        return "none"
    return _quoted(value) if key in ("name", "mitigation", "task") else value


def _quoted(text: str) -> str:
    return f'"{truncated(one_line(text), _MAX_QUOTED)}"'
