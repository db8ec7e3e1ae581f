"""The figures that several pages lead with."""

from datetime import date

from npi.dashboard.blocks import Figure
from npi.dashboard.visit import Visit
from npi.model.wording import count, day, day_count
from npi.readiness.assessment import Assessment
from npi.readiness.buffer.fever import Baseline, Fever, current_baseline, fever, watched_phase
from npi.readiness.goals import Goal
from npi.readiness.risk import Risk, assess_risk
from npi.reports.goal_words import ZONE_WORDS, days_words


def baseline_of(visit: Visit) -> Baseline | None:
    return visit.per_ledger("baseline", lambda: current_baseline(visit.assessment, visit.status.entries))


def current_fever(visit: Visit) -> Fever | None:
    baseline = baseline_of(visit)
    return fever(visit.assessment, baseline) if baseline else None


def committed_phase(visit: Visit) -> str | None:
    """The gate that the program is steered by. None stands for the plan's finish."""
    return visit.per_ledger("watched phase", lambda: watched_phase(visit.assessment, baseline_of(visit)))


def risk_of(visit: Visit, phase_id: str | None) -> Risk:
    baseline = baseline_of(visit)
    promised = baseline.promised if baseline else {}
    key = ("risk", phase_id, *promised.items())
    return visit.per_plan(
        key, lambda: assess_risk(visit.assessment, phase_id, promised), "Simulating the ranges…"
    )


def date_figure(label: str, goal: Goal, when: date, note: str) -> Figure:
    return Figure(label, day(when), note, prefix="no earlier than" if goal.open_ends else "")


def ttp_figure(assessment: Assessment) -> Figure:
    label, days, supplier_ga = "Time to production", assessment.ttp_days, assessment.program.supplier_ga
    if supplier_ga is None:
        return Figure(label, "Not known", "Supplier GA is not set")
    if days is None:
        return Figure(label, "Not known", "The production gate's declared exit has no date")
    side, bound = ("From", "at least") if days >= 0 else ("Before", "at most")
    prefix = bound if assessment.internal_ga.open_ends else ""
    value = count(days, "day") if days >= 0 else f"{count(-days, 'day')} early"
    return Figure(label, value, f"{side} supplier GA, {day(supplier_ga)}", prefix)


def buffer_figure(reading: Fever | None) -> Figure:
    if reading is None:
        return Figure("Buffer used", "No baseline")
    if reading.used_days < 0:
        ahead = f"{day_count(-reading.used_days)} ahead of the baseline"
        if reading.goal.open_ends:
            return Figure("Buffer used", "Not known", f"At best {ahead}")
        return Figure("Buffer used", "None", f"{ZONE_WORDS[reading.zone]} · {ahead}")
    used = f"{days_words(reading.used_days)} of {days_words(reading.buffer_days)} days"
    note = f"{ZONE_WORDS[reading.zone]} · {used}"
    return Figure("Buffer used", f"{'≥ ' if reading.goal.open_ends else ''}{reading.used_percent:.0f}%", note)
