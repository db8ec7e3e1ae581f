"""The journal of the forecast: what moved each date, and when."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from npi.model.ledger.watermark import Watermark

FINISH = ""
"""Stands for the plan's finish among the ids of phases."""


class Subject(NamedTuple):
    """What days are charged to, as it was then. It may have left the plan since."""

    id: str
    title: str
    owner: str
    cause: str
    """A key of `CAUSE_WORDS`."""


class Charge(NamedTuple):
    subject: Subject
    reason: str
    minutes: Mapping[str, int]
    """By phase: the working time by which the gate moved. Negative if it came in."""


class Step(NamedTuple):
    """The records reached that watermark, and something that dates depend on changed."""

    watermark: Watermark
    dates: Mapping[str, datetime]
    """By phase, after the step."""
    minutes_per_day: int
    charges: Sequence[Charge]
