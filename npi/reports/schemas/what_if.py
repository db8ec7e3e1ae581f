"""What-if answers and saved scenarios as JSON."""

from typing import Any

from npi.model.plan.scenarios import SavedScenario
from npi.readiness.what_if.impact import Compared, Impact, Move
from npi.reports.schemas.buffer import fever_json
from npi.reports.schemas.poles import goal_json


def impact_json(impact: Impact) -> dict[str, Any]:
    return _move(impact, impact.main) | {
        "changes": impact.scenario.changes,
        "matters": impact.matters,
        "levelled": impact.levelled,
        "unfit": impact.unfit or None,
        "ttp_days": impact.ttp_days[1],
        "dates": [_move(impact, move) for move in impact.moves],
        "delays": [
            {
                "id": each.task.id,
                "days": each.days,
                "float_days": each.float_days,
                "absorbed_days": each.absorbed_days,
            }
            for each in impact.delays
        ],
        "buffer_before": fever_json(impact.buffer[0]) if impact.buffer else None,
        "buffer": fever_json(impact.buffer[1]) if impact.buffer else None,
    }


def saved_json(saved: SavedScenario) -> dict[str, Any]:
    return {"name": saved.name, "by": saved.author, "time": saved.time, "changes": saved.scenario.changes}


def compared_json(compared: Compared) -> dict[str, Any]:
    impact = impact_json(compared.impact) if compared.impact else None
    return saved_json(compared.saved) | {"impact": impact, "fault": compared.fault or None}


def _move(impact: Impact, move: Move) -> dict[str, Any]:
    before, days = (None, None) if impact.unfit else (move.before.date, move.days)
    return goal_json(move.after) | {"before": before, "move_days": days}
