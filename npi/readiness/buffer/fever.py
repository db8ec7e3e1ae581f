"""Buffer used against chain completed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from npi.model.acts import Entry
from npi.model.buffer import Baselined, BufferSettings
from npi.readiness.assessment import Assessment
from npi.readiness.buffer.sizing import chain_days
from npi.readiness.goals import Goal, goal, main_phase

Zone = Literal["green", "amber", "red", "unknown"]
"""A forecast that is only "no earlier than" is never green: it is unknown, unless already amber or red."""


@dataclass(frozen=True)
class Baseline:
    number: int
    """1 for a program's first."""
    entry: Entry
    terms: Baselined

    @property
    def promised(self) -> dict[str | None, date]:
        return {self.terms.phase: self.terms.commitment}


@dataclass(frozen=True)
class Fever:
    baseline: Baseline
    goal: Goal
    buffer_days: float
    used_days: float
    """Negative when the forecast is ahead of the baseline."""
    used_percent: float
    """It may pass 100."""
    complete_percent: float
    zone: Zone


@dataclass(frozen=True)
class TrendPoint:
    moment: datetime
    """In the program's time zone."""
    revision: int
    forecasts: Mapping[str | None, Goal]
    """By phase, for the gates that it then had; None is the plan's finish."""
    fever: Fever | None
    """Against the baseline that was then in force."""


def baselines(entries: Sequence[Entry]) -> list[Baseline]:
    """The oldest first."""
    found = [(entry, entry.act) for entry in entries if isinstance(entry.act, Baselined)]
    return [Baseline(number, *each) for number, each in enumerate(found, start=1)]


def current_baseline(assessment: Assessment, entries: Sequence[Entry]) -> Baseline | None:
    """The newest, unless a revision has since dropped the phase that it committed to."""
    phases = {None, *(phase.id for phase in assessment.program.phases)}
    return next((each for each in baselines(entries)[-1:] if each.terms.phase in phases), None)


def watched_phase(assessment: Assessment, baseline: Baseline | None) -> str | None:
    """The date that matters most: the one committed to, if there is one."""
    return baseline.terms.phase if baseline else main_phase(assessment)


def fever(assessment: Assessment, baseline: Baseline) -> Fever:
    terms, schedule = baseline.terms, assessment.schedule
    target = goal(assessment, terms.phase)
    size, used = (schedule.days_between(terms.forecast, end) for end in (terms.commitment, target.date))
    # New holidays can leave a buffer with no working time at all.
    used_percent = 100 * used / max(size, 1 / assessment.program.minutes_per_day)
    left = chain_days(assessment, target)
    complete = 100 * max(0, 1 - left / terms.chain_days) if terms.chain_days else 100 * (not left)
    zone = zone_of(assessment.program.buffer, used_percent, complete)
    zone = "unknown" if zone == "green" and target.open_ends else zone
    return Fever(baseline, target, size, used, used_percent, complete, zone)


def zone_of(settings: BufferSettings, used_percent: float, complete_percent: float) -> Zone:
    amber, red = (low + (high - low) * complete_percent / 100 for low, high in (settings.amber, settings.red))
    return "red" if used_percent > red else "amber" if used_percent > amber else "green"
