"""The stored figures. To add one, write its model and its function, and list it at the end."""

from datetime import date, datetime
from functools import partial
from itertools import islice
from typing import Any

from pydantic import Field

from npi.gating.verdicts.trends import Trend
from npi.gating.verdicts.trends import trend as results_trend
from npi.model.base import Frozen
from npi.model.dates import date_of
from npi.model.ledger.reviews import ReviewOrDate
from npi.model.nodes.node import work_title
from npi.readiness.assessment import Assessment
from npi.readiness.buffer.fever import current_baseline, watched_phase
from npi.readiness.diffs import States, states_of
from npi.readiness.goals import Goal, goal, open_phases
from npi.readiness.journal.account import Account
from npi.readiness.journal.moves import subject_of
from npi.readiness.poles import JointDrag, LongPoles, long_poles
from npi.readiness.ranked_options import Option, ranked_options
from npi.readiness.risk import Odds, assess_risk
from npi.readiness.risk_register import risk_gains
from npi.readiness.servers import as_forecast, level_program
from npi.reports.text.diffs import gate_move_words, reason_words, rounded_shares
from npi.reports.text.goals import (
    cause_words,
    date_words,
    default_range_words,
    over_supply_words,
    percent_chance,
)
from npi.reports.text.registers import drawn_risks_words
from npi.reports.text.servers import levelled_sentence
from npi.reports.text.status import move_words, ttp_words
from npi.schedule.progress import Progress
from npi.services.figures.stored import StoredFigure
from npi.services.plans.baselines import baseline_snapshot, buffer_account
from npi.services.reviews.diffs import compare_snapshot, past_week_of
from npi.services.reviews.trends import trend
from npi.services.state.context import Context
from npi.services.state.snapshots import Dependency, ProgramSnapshot
from npi.services.state.transaction import read_program

_MAX_DRIVERS, _MAX_WAITING, _MAX_POLES = 10, 15, 15
_DATE_DRIVERS, _TREND_POINTS = 3, 14


class GoalOdds(Frozen):
    goal: Goal
    p50: datetime
    p80: datetime
    due: date | None
    chance: float | None
    """Of meeting `due`, from 0 to 1."""
    chance_words: str

    @classmethod
    def of(cls, odds: Odds) -> "GoalOdds":
        p50, p80, due = odds.spread.date(50), odds.spread.date(80), odds.due and date_of(odds.due)
        return cls(
            goal=odds.goal, p50=p50, p80=p80, due=due, chance=odds.chance, chance_words=percent_chance(odds)
        )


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

    @property
    def phase(self) -> str | None:
        return self.odds.goal.phase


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


def _watched(snapshot: ProgramSnapshot) -> str | None:
    return watched_phase(snapshot.assessment, current_baseline(snapshot.assessment, snapshot.entries))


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


class Drag(Work):
    days: float


class PolesFigure(Frozen):
    phase: str | None
    poles: tuple[Drag, ...]
    """The greatest first."""
    total: int
    """How many have drag."""
    drivers: tuple[Drag, ...]
    """What is critical now, then the poles. Where paths tie, the longest on one critical path."""
    owners: tuple[JointDrag, ...]
    axes: tuple[JointDrag, ...]


def _long_poles(snapshot: ProgramSnapshot, phase_id: str | None) -> LongPoles:
    find = partial(long_poles, snapshot.assessment.with_server_links, phase_id)
    return snapshot.cached(("poles", phase_id), find, depends_on="schedule")


def poles_figure(snapshot: ProgramSnapshot, phase_id: str | None) -> PolesFigure:
    found, assessment = _long_poles(snapshot, phase_id), snapshot.assessment.with_server_links
    schedule, drags = assessment.schedule, {each.task.id: each.drag_days for each in found.poles}

    def drag(node: str) -> Drag:
        owner = subject_of(assessment, task := schedule.task(node), "").owner
        return Drag(id=node, title=work_title(task), owner=owner, days=max(0, drags.get(node, 0)))

    path = {node: schedule.position(node) for node in schedule.path_to(found.goal.node)}
    lengths = {
        node: int(schedule.durations[n])
        for node, n in path.items()
        if not schedule.network.nodes.done[n] and (schedule.durations[n] or schedule.tasks[n].promised)
    }
    poles = [node for node, days in drags.items() if days > 0]
    drivers = dict.fromkeys([*islice(lengths, 1), *poles, *sorted(lengths, key=lambda node: -lengths[node])])
    return PolesFigure(
        phase=phase_id,
        poles=tuple(map(drag, poles[:_MAX_POLES])),
        total=len(poles),
        drivers=tuple(map(drag, islice(drivers, _DATE_DRIVERS))),
        owners=found.owners,
        axes=found.axes,
    )


class OptionsFigure(Frozen):
    phase: str | None
    options: tuple[Option, ...]


def options_figure(snapshot: ProgramSnapshot, phase_id: str | None) -> OptionsFigure:
    def rank() -> OptionsFigure:
        options = ranked_options(snapshot.assessment, _long_poles(snapshot, phase_id))
        return OptionsFigure(phase=phase_id, options=tuple(options))

    return snapshot.cached(("options", phase_id), rank, depends_on="schedule")


class ResultsFigure(Frozen):
    """A few points of each criterion's results over time, for one gate."""

    phase: str
    trends: dict[str, Trend]


def results_figure(context: Context, snapshot: ProgramSnapshot, phase_id: str | None = None) -> ResultsFigure:
    """By default, of the next gate."""
    program, evaluation = snapshot.assessment.program, snapshot.assessment.evaluation
    phase = phase_id or evaluation.next_or_last_gate.phase.id
    criteria = [each for each in program.criteria if each.phase == phase]
    with read_program(context, program.id, snapshot.watermark) as tx:
        inputs = tx.evaluator().inputs
        trends = {each.id: results_trend(inputs(each), each, _TREND_POINTS) for each in criteria}
    return ResultsFigure(phase=phase, trends=trends)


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
    first = goal(before, _watched(snapshot))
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

    phase: str | None = None
    since: date | None = None
    words: str = ""
    slips: tuple[Slip, ...] = ()

    @classmethod
    def of(cls, moved: Account, since: datetime | None = None) -> "MoveFigure":
        slips = (
            Slip(
                **share.subject._asdict() | {"cause": cause_words(share)},
                days=days,
                reason=reason_words(share),
            )
            for share, days in rounded_shares(moved)
        )
        return cls(
            phase=moved.after.phase,
            since=since and since.date(),
            words=gate_move_words(moved),
            slips=tuple(slips),
        )


def move_figure(context: Context, snapshot: ProgramSnapshot, phase_id: str | None) -> MoveFigure:
    """Since the baseline. With none, since the gate's last review or else the first plan."""
    baseline = current_baseline(snapshot.assessment, snapshot.entries)
    since = baseline.entry.time.astimezone(snapshot.assessment.program.zone) if baseline else None
    if baseline and baseline.terms.phase == phase_id:
        return MoveFigure.of(buffer_account(context, snapshot, baseline), since)
    diff = compare_snapshot(context, snapshot, phase_id, since) if phase_id else None
    return (
        MoveFigure.of(diff.account, diff.before.moment)
        if diff and diff.account
        else MoveFigure(phase=phase_id)
    )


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
    """How the program stood, by default a week ago. A page compares its states with the present ones."""

    since: datetime
    entries: int
    states: States
    phase: str
    move: MoveFigure | None


def week_figure(
    context: Context,
    snapshot: ProgramSnapshot,
    phase_id: str | None = None,
    since: ReviewOrDate | None = None,
) -> WeekFigure:
    if phase_id and since:
        diff = compare_snapshot(context, snapshot, phase_id, since)
    else:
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


_SIMULATED: tuple[Dependency, ...] = ("schedule", "risks", "decisions")
_DATED: tuple[Dependency, ...] = ("schedule", "decisions")
RISK = StoredFigure("risk", RiskFigure, lambda _, s: risk_figure(s, _watched(s)), _SIMULATED)
RISK_RANKING = StoredFigure(
    "risk ranking", RankingFigure, lambda _, s: ranking_figure(s, _watched(s)), _SIMULATED
)
POLES = StoredFigure("poles", PolesFigure, lambda _, s: poles_figure(s, _watched(s)), _DATED)
OPTIONS = StoredFigure("options", OptionsFigure, lambda _, s: options_figure(s, _watched(s)), _DATED)
RESULTS = StoredFigure("results", ResultsFigure, results_figure, "evidence")
PAST_WEEK = StoredFigure("past week", WeekFigure, week_figure, ("schedule", "evidence"))
BASELINE_DATES = StoredFigure("baseline dates", BaselineFigure, _baseline_dates, "decisions")
MOVE = StoredFigure("move", MoveFigure, lambda c, s: move_figure(c, s, _watched(s)), _DATED)
TREND = StoredFigure("trend", TrendFigure, _trend, ("schedule", "evidence"), of_the_past=True)
LEVELLED = StoredFigure("levelled", LevelledFigure, lambda _, s: levelled_figure(s), "schedule")

OVERVIEW_FIGURES: tuple[StoredFigure[Any], ...] = (RISK, POLES, PAST_WEEK)
OTHER_FIGURES: tuple[StoredFigure[Any], ...] = (
    BASELINE_DATES,
    MOVE,
    TREND,
    OPTIONS,
    LEVELLED,
    RISK_RANKING,
    RESULTS,
)
"""They have a thread of their own, so the Overview never waits for them."""
