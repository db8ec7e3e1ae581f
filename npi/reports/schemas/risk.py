"""A risk assessment as the JSON that scripts rely on."""

from typing import Any

from npi.readiness.risk import Odds, Risk
from npi.reports.schemas.poles import goal_json


def risk_json(risk: Risk) -> dict[str, Any]:
    """`nodes` holds the criteria, axis exits, sign-offs, vetoes and gates that were ever critical."""
    ran, tasks = risk.simulation, risk.odds.spread.schedule.tasks
    columns = (ran.criticality.tolist(), ran.sensitivity.round(4).tolist(), ran.ranges.assumed.tolist())
    rows = [
        {"id": task.id, "criticality": criticality, "sensitivity": sensitivity, "default_range": assumed}
        for task, criticality, sensitivity, assumed in zip(tasks, *columns, strict=False)
    ]
    return (
        odds_json(risk.odds)
        | {"runs": ran.runs, "seed": ran.seed}
        | ran.settings.model_dump()
        | {
            "gates": [odds_json(odds) for odds in risk.gates],
            "tasks": [row for task, row in zip(tasks, rows, strict=False) if task.is_task],
            "nodes": [
                row for task, row in zip(tasks, rows, strict=False) if not task.is_task and row["criticality"]
            ],
        }
    )


def odds_json(odds: Odds) -> dict[str, Any]:
    return goal_json(odds.goal) | {
        "p50": odds.spread.date(50),
        "p80": odds.spread.date(80),
        "p50_days": odds.spread.days(50),
        "p80_days": odds.spread.days(80),
        "due": odds.due,
        "chance": odds.chance,
    }
