"""Long poles, schedule risk, what-if scenarios and the playbook's audits."""

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from npi.readiness.playbook.findings import Audit
from npi.readiness.risk_register import ListedRisk
from npi.reports.schemas.base import LocalTime, Number, Schema, TaskIds, TaskJson, TextOrNull, at
from npi.reports.schemas.buffer import FeverJson, GoalJson
from npi.reports.schemas.registers import ListedRiskJson

if TYPE_CHECKING:
    from npi.readiness.risk import Odds, RiskAnalysis
    from npi.readiness.what_if.impact import Compared, Impact, Move


class PoleJson(TaskJson):
    owner: str | None = at("task.owner")
    axis: str | None = at("task.axis")
    remaining_days: Number
    drag_days: Number


class OwnerDragJson(Schema):
    owner: str | None = at("name")
    drag_days: Number


class AxisDragJson(Schema):
    axis: str | None = at("name")
    drag_days: Number


class CutJson(Schema):
    tasks: TaskIds
    remaining: list[str] = at("lengths_typed")
    gain_days: Number
    total_days: Number
    forecast: LocalTime = at("date")


class DecouplingJson(Schema):
    predecessor: Annotated[str, Field(serialization_alias="from")] = at("link.predecessor")
    to: str = at("successor.id")
    type: str = at("link.type")
    gain_days: Number


class PolesJson(GoalJson):
    tasks: list[PoleJson] = at("poles")
    owners: list[OwnerDragJson]
    axes: list[AxisDragJson]
    cut_percent: Number = at("plan.cut_percent")
    steps: list[CutJson] = at("plan.steps")
    diminishes_after: int | None = at("plan.diminishes_after")
    links: list[DecouplingJson] = at("decouplings.links")
    untried_links: int = at("decouplings.untried")


class OddsJson(GoalJson):
    p50: LocalTime
    p80: LocalTime
    p50_days: Number
    p80_days: Number
    due: LocalTime | None
    chance: Number | None


class DriverJson(Schema):
    id: str
    criticality: Number
    sensitivity: Number
    default_range: bool


class RiskJson(OddsJson):
    """`nodes` holds the criteria, axis exits, sign-offs, vetoes and gates that were ever critical."""

    runs: int = at("simulation.runs")
    seed: int = at("simulation.seed")
    best_percent: Number = at("simulation.settings.best_percent")
    worst_percent: Number = at("simulation.settings.worst_percent")
    distribution: str = at("simulation.settings.distribution")
    correlation: Number = at("simulation.settings.correlation")
    over_supply: Number = at("simulation.over_supply")
    gates: list[OddsJson]
    tasks: list[DriverJson]
    nodes: list[DriverJson]
    risks: list[ListedRiskJson]


def risk_json(risk: "RiskAnalysis", listed: Sequence[ListedRisk] = ()) -> RiskJson:
    ran, tasks = risk.simulation, risk.odds.spread.schedule.tasks
    columns = (ran.criticality.tolist(), ran.sensitivity.round(4).tolist(), ran.ranges.assumed.tolist())
    rows = DriverJson.rows(zip((task.id for task in tasks), *columns, strict=False))
    own = {task.id for task in tasks if task.is_task}
    return RiskJson.of(
        risk.odds,
        **_percentiles(risk.odds),
        simulation=ran,
        risks=listed,
        gates=[OddsJson.of(odds, **_percentiles(odds)) for odds in risk.gates],
        tasks=[row for row in rows if row.id in own],
        nodes=[row for row in rows if row.id not in own and row.criticality],
    )


def _percentiles(odds: "Odds") -> dict[str, object]:
    date, days = odds.spread.date, odds.spread.days
    return {"p50": date(50), "p80": date(80), "p50_days": days(50), "p80_days": days(80)}


class MoveJson(GoalJson):
    before: LocalTime | None = at("move.before.date", None)
    move_days: Number | None = at("move.days", None)


class DelayJson(Schema):
    id: str = at("task.id")
    days: Number
    float_days: Number | None
    absorbed_days: Number


class ImpactJson(MoveJson):
    changes: list[str] = at("scenario.changes")
    matters: bool
    levelled: bool
    unfit: TextOrNull
    ttp_days: int | None = at("ttp_days.1")
    dates: list[MoveJson]
    delays: list[DelayJson]
    buffer_before: FeverJson | None = at("buffer.0", None)
    buffer: FeverJson | None = at("buffer.1", None)


def impact_json(impact: "Impact") -> ImpactJson:
    def moved(move: "Move") -> dict[str, object]:
        return {"goal": move.after, "move": move if move.is_known else None}

    return ImpactJson.of(
        impact, **moved(impact.main), dates=[MoveJson.of(**moved(move)) for move in impact.moves]
    )


class ScenarioJson(Schema):
    name: str
    by: str = at("author")
    time: datetime
    changes: list[str] = at("scenario.changes")


class ComparedJson(ScenarioJson):
    impact: ImpactJson | None
    fault: TextOrNull


def compared_json(compared: "Compared") -> ComparedJson:
    impact = impact_json(compared.impact) if compared.impact else None
    return ComparedJson.of(compared.saved, impact=impact, fault=compared.fault)


class ArrivalJson(Schema):
    build: dict[str, str]
    arrived: datetime
    first_workload_result: datetime | None = at("first.time", None)
    hours: Number | None


class PlaybookJson(Schema):
    audits: list[Audit]
    builds: list[ArrivalJson] = at("arrivals")
