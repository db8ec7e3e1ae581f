"""Buffer used against chain completed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from npi.model.ledger.events import Entry
from npi.model.program.buffer import Baselined, BufferSettings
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
    found = [(entry, entry.event) for entry in entries if isinstance(entry.event, Baselined)]
    return [Baseline(number, *each) for number, each in enumerate(found, start=1)]


def current_baseline(assessment: Assessment, entries: Sequence[Entry]) -> Baseline | None:
    """The newest, unless a revision has since dropped the phase that it committed to."""
    phases = {None, *(phase.id for phase in assessment.program.phases)}
    found = baselines(entries)
    return found[-1] if found and found[-1].terms.phase in phases else None


def watched_phase(assessment: Assessment, baseline: Baseline | None) -> str | None:
    """The date that matters most: the one committed to, unless there is none or its gate has exited."""
    if baseline is None:
        return main_phase(assessment)
    phase = baseline.terms.phase
    return main_phase(assessment) if phase and assessment.gate(phase).state == "exited" else phase


def phase_in_question(
    assessment: Assessment, baseline: Baseline | None, asked: str | None, *, whole_plan: bool = False
) -> str | None:
    """`asked` is like `dvt` or `gate:dvt`. Without it: the watched phase, or with `whole_plan` the finish."""
    if asked:
        return assessment.program.phase(asked.removeprefix("gate:")).id
    return None if whole_plan else watched_phase(assessment, baseline)


def fever(assessment: Assessment, baseline: Baseline) -> Fever:
    """By the date with servers."""
    assessment = assessment.with_servers
    terms, schedule = baseline.terms, assessment.schedule
    target = goal(assessment, terms.phase)
    size, used = (schedule.days_between(terms.forecast, end) for end in (terms.commitment, target.date))
    # New holidays can leave a buffer with no working time at all.
    used_percent = 100 * used / max(size, 1 / assessment.program.minutes_per_day)
    exited = terms.phase and assessment.gate(terms.phase).state == "exited"
    complete = 100.0 if exited else _complete_percent(terms.chain_days, chain_days(assessment, target))
    zone = zone_of(assessment.program.buffer, used_percent, complete)
    if target.unfit_reasons:
        zone = "red"
    elif zone == "green" and target.unestimated_reasons:
        zone = "unknown"
    return Fever(baseline, target, size, used, used_percent, complete, zone)


def _complete_percent(days_then: float, days_left: float) -> float:
    if not days_then:
        return 0 if days_left else 100
    return 100 * max(0, 1 - days_left / days_then)


def zone_of(settings: BufferSettings, used_percent: float, complete_percent: float) -> Zone:
    amber, red = (low + (high - low) * complete_percent / 100 for low, high in (settings.amber, settings.red))
    return "red" if used_percent > red else "amber" if used_percent > amber else "green"
