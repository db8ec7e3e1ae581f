"""Baselines, the buffer and signs of padding as JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from npi.readiness.buffer.fever import Baseline, Fever, TrendPoint
from npi.readiness.buffer.padding import Sign
from npi.readiness.buffer.sizing import Size
from npi.readiness.goals import Goal
from npi.readiness.slips.account import Account
from npi.reports.schemas.poles import goal_json


def buffer_json(
    goal: Goal, sizes: Sequence[Size], fever: Fever | None, account: Account | None
) -> dict[str, Any]:
    return goal_json(goal) | {
        "baseline": baseline_json(fever.baseline) if fever else None,
        "buffer": fever_json(fever) if fever else None,
        "account": account_json(account) if account else [],
        "suggested": [asdict(size) for size in sizes],
    }


def baseline_json(baseline: Baseline) -> dict[str, Any]:
    who = {"number": baseline.number, "time": baseline.entry.time, "by": baseline.entry.actor.name}
    return who | baseline.terms.model_dump(exclude={"kind", "evidence", "chain_days"})


def fever_json(fever: Fever) -> dict[str, Any]:
    return {
        "baseline": fever.baseline.number,
        "buffer_days": fever.buffer_days,
        "used_days": fever.used_days,
        "used_percent": fever.used_percent,
        "complete_percent": fever.complete_percent,
        "zone": fever.zone,
    }


def account_json(account: Account) -> list[dict[str, Any]]:
    return [
        {"id": share.task.id, "name": share.task.title, "cause": share.cause, "days": share.days}
        for share in account.shares
    ]


def trend_json(points: Sequence[TrendPoint], baselines: Sequence[Baseline]) -> dict[str, Any]:
    return {
        "baselines": [baseline_json(baseline) for baseline in baselines],
        "points": [
            {
                "time": point.moment,
                "revision": point.revision,
                "forecasts": [goal_json(goal) for goal in point.forecasts.values()],
                "buffer": fever_json(point.fever) if point.fever else None,
            }
            for point in points
        ],
    }


def padding_json(signs: Sequence[Sign]) -> list[dict[str, Any]]:
    return [asdict(sign) for sign in signs]
