"""Adding up the journal's charges for one date over a period."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction

from npi.model.journal import FINISH, Step, Subject
from npi.readiness.goals import Goal


@dataclass(frozen=True)
class Share:
    subject: Subject
    exact_days: Fraction
    """Working days by which it delayed the date. Negative if it made it earlier."""
    reasons: tuple[str, ...] = ()
    """The oldest first."""

    @property
    def days(self) -> float:
        return float(self.exact_days)


@dataclass(frozen=True)
class Account:
    before: Goal
    after: Goal
    shares: tuple[Share, ...]
    """The largest first."""

    @property
    def days(self) -> float:
        return float(sum(share.exact_days for share in self.shares))

    def with_share(self, subject: Subject, days: Fraction) -> "Account":
        return replace(self, shares=_summed([Share(subject, days), *self.shares]))


def account_of(before: Goal, after: Goal, steps: Iterable[Step], counted: Iterable[Step] = ()) -> Account:
    """`counted` is the part of the first step that belongs to the period before."""
    phase = after.phase or FINISH
    shares = (
        Share(subject, Fraction(sign * minutes[phase], step.minutes_per_day), (reason,) * (sign > 0))
        for sign, part in ((-1, counted), (1, steps))
        for step in part
        for subject, reason, minutes in step.charges
        if minutes.get(phase)
    )
    return Account(before, after, _summed(shares))


def _summed(shares: Iterable[Share]) -> tuple[Share, ...]:
    """One for each id and cause, with its newest title and all who owned it."""
    groups: dict[tuple[str, str], list[Share]] = defaultdict(list)
    for share in shares:
        groups[share.subject.id, share.subject.cause].append(share)
    totals = (
        Share(
            group[-1].subject._replace(owner=", ".join(_distinct(each.subject.owner for each in group))),
            sum((each.exact_days for each in group), Fraction()),
            _distinct(reason for each in group for reason in each.reasons),
        )
        for group in groups.values()
    )
    return tuple(sorted((each for each in totals if each.exact_days), key=lambda each: -abs(each.exact_days)))


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, texts)))
