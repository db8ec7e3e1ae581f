"""The frozen reviews in a ledger."""

from collections.abc import Sequence
from dataclasses import dataclass

from npi.model.diagnostics import NotFound
from npi.model.ledger.events import Entry, events_of
from npi.model.ledger.reviews import ReviewFrozen


@dataclass(frozen=True)
class Review:
    entry: Entry
    terms: ReviewFrozen


def reviews_of(entries: Sequence[Entry]) -> list[Review]:
    """The oldest first."""
    return [Review(*each) for each in events_of(entries, ReviewFrozen)]


def find_review(entries: Sequence[Entry], number: int) -> Review:
    reviews = reviews_of(entries)
    if not 1 <= number <= len(reviews):
        raise NotFound("review", str(number), (str(each.terms.number) for each in reviews))
    return reviews[number - 1]
