"""The stored figures. To add one, write its model and its function, and list it at the end."""

from datetime import date, datetime
from itertools import islice
from typing import Any

from pydantic import Field

from npi.model.base import Frozen
from npi.model.dates import date_of
from npi.readiness.assessment import Assessment
from npi.readiness.buffer.fever import current_baseline, watched_phase
from npi.readiness.diffs import States, states_of
from npi.readiness.goals import Goal, goal, open_phases
from npi.readiness.journal.account import Account
from npi.readiness.risk import Odds, assess_risk
from npi.readiness.risk_register import risk_gains
from npi.readiness.servers import as_forecast, level_program
from npi.reports.text.diffs import gate_move_words, reason_words, rounded_shares
from npi.reports.text.goals import (
    cause_words,
    chance_words,
    date_words,
    default_range_words,
    over_supply_words,
)
from npi.reports.text.registers import drawn_risks_words
from npi.reports.text.servers import levelled_sentence
from npi.reports.text.status import move_words, ttp_words
from npi.schedule.levelling.demand import check_supply
from npi.schedule.progress import Progress
from npi.services.figures.stored import StoredFigure
from npi.services.plans.baselines import baseline_snapshot, buffer_account
from npi.services.reviews.diffs import past_week_of
from npi.services.reviews.trends import trend
from npi.services.state.context import Context
from npi.services.state.snapshots import ProgramSnapshot

_MAX_DRIVERS, _MAX_WAITING = 10, 15


class GoalOdds(Frozen):
    goal: Goal
    p50: datetime
    p80: datetime
    due: date | None
    chance: str

    @classmethod
    def of(cls, odds: Odds) -> "GoalOdds":
        p50, p80, due = odds.spread.date(50), odds.spread.date(80), odds.due and date_of(odds.due)
        return cls(goal=odds.goal, p50=p50, p80=p80, due=due, chance=chance_words(odds))


class Work(Frozen):
    """A node of the graph. It may have left the plan since."""

    id: str
    title: str
    owner: str | None = None


class RiskDriver(Work):
    criticality: float
    sensitivity: float


class RiskFigure(Frozen):
    odds: GoalOdds
    gates: tuple[GoalOdds, ...]
    runs_by_day: dict[date, int]
    drivers: tuple[RiskDriver, ...]
    default_range: str
    over_supply: str = ""


def risk_figure(snapshot: ProgramSnapshot, phase_id: str | None) -> RiskFigure:
    baseline = current_baseline(snapshot.assessment, snapshot.entries)
    promised = baseline.promised if baseline else {}

    def simulate() -> RiskFigure:
        risk = assess_risk(snapshot.assessment.with_server_links, phase_id, promised)
        drivers = (
            RiskDriver(
                id=each.task.id,
                title=each.task.title,
                owner=each.task.owner,
                criticality=each.criticality,
                sensitivity=each.sensitivity,
            )
            for each in risk.drivers(_MAX_DRIVERS)
        )
        return RiskFigure(
            odds=GoalOdds.of(risk.odds),
            gates=tuple(map(GoalOdds.of, risk.gates)),
            runs_by_day=risk.odds.spread.by_day(),
            drivers=tuple(drivers),
            default_range=f"{drawn_risks_words(risk)} {default_range_words(risk)}".strip(),
            over_supply=over_supply_words(risk),
        )

    return snapshot.cached(("risk", phase_id, *promised.items()), simulate, depends_on=("schedule", "risks"))


def _watched_risk(_: Context, snapshot: ProgramSnapshot) -> RiskFigure:
    baseline = current_baseline(snapshot.assessment, snapshot.entries)
    return risk_figure(snapshot, watched_phase(snapshot.assessment, baseline))


class RankingFigure(Frozen):
    phase: str | None = None
    gains: dict[str, tuple[float, float]] = Field(default_factory=dict)
    """By risk, the greatest first: the days of P80, and the mean days, that retiring it would gain."""


def ranking_figure(snapshot: ProgramSnapshot, phase_id: str | None) -> RankingFigure:
    def rank() -> RankingFigure:
        linked = snapshot.assessment.with_server_links
        return RankingFigure(phase=phase_id, gains=risk_gains(linked, phase_id))

    if not snapshot.assessment.program.risks:
        return RankingFigure()
    return snapshot.cached(("risk ranking", phase_id), rank, depends_on=("schedule", "risks"))


def _watched_ranking(_: Context, snapshot: ProgramSnapshot) -> RankingFigure:
    baseline = current_baseline(snapshot.assessment, snapshot.entries)
    return ranking_figure(snapshot, watched_phase(snapshot.assessment, baseline))


class SupplyFigure(Frozen):
    state: str
    sentence: str


def _supply(_: Context, snapshot: ProgramSnapshot) -> SupplyFigure:
    check = check_supply(snapshot.assessment.schedule)
    return SupplyFigure(state=check.state, sentence=check.sentence)


class Wait(Work):
    days: float
    start: datetime


class LevelledFigure(Frozen):
    dates: tuple[tuple[str, str, str, str], ...]
    """For each goal: its title, its date with no limit on servers, its levelled date, and the move."""
    sentence: str
    waits: tuple[Wait, ...]


def levelled_figure(
    snapshot: ProgramSnapshot, seconds: float = 0, progress: Progress | None = None
) -> LevelledFigure:
    """With no time to search, these are the dates that every page shows."""
    before = snapshot.assessment
    first = goal(before, watched_phase(before, current_baseline(before, snapshot.entries)))
    if seconds:
        found = level_program(before, to=first, time_limit=seconds, progress=progress)
    else:
        found = as_forecast(before, first.phase)
    after, levelled = found.assessment, found.levelled
    goals = [(goal(before, phase), goal(after, phase)) for phase in [*open_phases(before), None]]
    dates = [(a.title, date_words(a), date_words(b), _wait_words(before, a, b)) for a, b in goals]
    dates.append(("Time to production", ttp_words(before, with_servers=False), ttp_words(after), ""))
    tasks, delays, start_of = levelled.schedule.tasks, levelled.delay_days, levelled.schedule.start_of
    longest_first = (-delays).argsort(kind="stable").tolist()
    waiting = islice((n for n in longest_first if delays[n] > 0 and tasks[n].servers), _MAX_WAITING)
    waits = (
        Wait(id=tasks[n].id, title=tasks[n].title, days=float(delays[n]), start=start_of(tasks[n].id))
        for n in waiting
    )
    return LevelledFigure(dates=tuple(dates), sentence=levelled_sentence(levelled), waits=tuple(waits))


def _wait_words(assessment: Assessment, unlimited: Goal, levelled: Goal) -> str:
    if levelled.unfit_reasons:
        return levelled.unfit_reasons[0]
    return move_words(assessment.schedule.days_between(unlimited.date, levelled.date))


class Slip(Work):
    cause: str
    days: float
    reason: str = ""


class MoveFigure(Frozen):
    """A date's move, by cause."""

    words: str = ""
    slips: tuple[Slip, ...] = ()

    @classmethod
    def of(cls, moved: Account) -> "MoveFigure":
        slips = (
            Slip(
                **share.subject._asdict() | {"cause": cause_words(share)},
                days=days,
                reason=reason_words(share),
            )
            for share, days in rounded_shares(moved)
        )
        return cls(words=gate_move_words(moved), slips=tuple(slips))


def _buffer_use(context: Context, snapshot: ProgramSnapshot) -> MoveFigure:
    baseline = current_baseline(snapshot.assessment, snapshot.entries)
    return MoveFigure.of(buffer_account(context, snapshot, baseline)) if baseline else MoveFigure()


class BaselineFigure(Frozen):
    entry: str = ""
    """The hash of the baseline's ledger entry."""
    finishes: dict[str, datetime] = Field(default_factory=dict)


def _baseline_dates(context: Context, snapshot: ProgramSnapshot) -> BaselineFigure:
    if (baseline := current_baseline(snapshot.assessment, snapshot.entries)) is None:
        return BaselineFigure()

    def dates() -> BaselineFigure:
        schedule = baseline_snapshot(
            context, snapshot.assessment.program.id, baseline
        ).assessment.with_servers.schedule
        finishes = {task.id: schedule.finish_of(task.id) for task in schedule.tasks}
        return BaselineFigure(entry=baseline.entry.hash, finishes=finishes)

    return snapshot.cached(("baseline dates", baseline.entry.hash), dates, depends_on=())


class WeekFigure(Frozen):
    """How the program stood a week ago. A page compares these states with the present ones itself."""

    since: datetime
    entries: int
    states: States
    phase: str
    move: MoveFigure | None


def week_figure(context: Context, snapshot: ProgramSnapshot, phase_id: str | None = None) -> WeekFigure:
    diff = past_week_of(context, snapshot, phase_id)
    before, states = diff.before, states_of(diff.before.assessment)
    move = diff.account and MoveFigure.of(diff.account)
    return WeekFigure(
        since=before.moment, entries=len(before.entries), states=states, phase=diff.phase.id, move=move
    )


class BufferPoint(Frozen):
    baseline: int
    complete_percent: float
    used_percent: float


class PastPoint(Frozen):
    day: date
    forecasts: tuple[Goal, ...]
    buffer: BufferPoint | None


class TrendFigure(Frozen):
    points: tuple[PastPoint, ...]
    """Only the past. A page adds the present itself."""


def _trend(context: Context, snapshot: ProgramSnapshot) -> TrendFigure:
    points = (
        PastPoint(
            day=each.moment.date(),
            forecasts=tuple(each.forecasts.values()),
            buffer=each.fever
            and BufferPoint(
                baseline=each.fever.baseline.number,
                complete_percent=each.fever.complete_percent,
                used_percent=each.fever.used_percent,
            ),
        )
        for each in trend(context, snapshot)[:-1]
    )
    return TrendFigure(points=tuple(points))


SUPPLY = StoredFigure("supply", SupplyFigure, _supply, "schedule")
RISK = StoredFigure("risk", RiskFigure, _watched_risk, ("schedule", "risks", "decisions"))
RISK_RANKING = StoredFigure(
    "risk ranking", RankingFigure, _watched_ranking, ("schedule", "risks", "decisions")
)
PAST_WEEK = StoredFigure("past week", WeekFigure, week_figure, ("schedule", "evidence"))
BASELINE_DATES = StoredFigure("baseline dates", BaselineFigure, _baseline_dates, "decisions")
BUFFER_USE = StoredFigure("buffer use", MoveFigure, _buffer_use, ("schedule", "decisions"))
TREND = StoredFigure("trend", TrendFigure, _trend, ("schedule", "evidence"))
LEVELLED = StoredFigure("levelled", LevelledFigure, lambda _, s: levelled_figure(s), "schedule")

OVERVIEW_FIGURES: tuple[StoredFigure[Any], ...] = (SUPPLY, RISK, PAST_WEEK)
OTHER_FIGURES: tuple[StoredFigure[Any], ...] = (BASELINE_DATES, BUFFER_USE, TREND, LEVELLED, RISK_RANKING)
"""They have a thread of their own, so the Overview never waits for them."""
