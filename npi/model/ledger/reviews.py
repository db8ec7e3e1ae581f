"""Frozen phase reviews, and how people name the moment that they compare with."""

import re
from datetime import UTC, date
from typing import Literal

from pydantic import AwareDatetime

from npi.model.base import Frozen
from npi.model.dates import parse_moment
from npi.model.ledger.watermark import Watermark

ReviewOrDate = int | date
"""A review's number, or a day or time."""


class ReviewFrozen(Frozen):
    kind: Literal["review_frozen"] = "review_frozen"
    number: int
    """1 for a program's first, whatever its phase."""
    phase: str
    verdict: str
    digest: str
    """Of the finished pack, which is stored beside the ledger."""
    moment: AwareDatetime
    """In the program's time zone."""
    entries: int
    evidence: int
    evidence_hash: str = ""
    """Of the batch numbered `evidence`."""

    @property
    def watermark(self) -> Watermark:
        """What the pack was made from."""
        return Watermark(self.moment.astimezone(UTC), self.entries, self.evidence)


def parse_review_or_date(text: str) -> ReviewOrDate:
    if numbered := re.fullmatch(r"(?:review\s*)?#?([0-9]{1,6})", text.strip(), re.IGNORECASE):
        return int(numbered[1])
    try:
        return parse_moment(text)
    except ValueError as error:
        raise ValueError(f"{error} Or give a review's number.") from None
