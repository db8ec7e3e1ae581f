"""Long poles as JSON."""

from typing import Any

from npi.readiness.goals import Goal
from npi.readiness.poles import CuttingPlan, Decouplings, LongPoles


def goal_json(goal: Goal) -> dict[str, Any]:
    """`phase` is null for the plan's finish."""
    return {"phase": goal.phase, "forecast": goal.date, "no_earlier_than": bool(goal.unestimated_reasons)}


def poles_json(poles: LongPoles, plan: CuttingPlan, links: Decouplings) -> dict[str, Any]:
    return goal_json(poles.goal) | {
        "tasks": [
            {
                "id": pole.task.id,
                "name": pole.task.title,
                "owner": pole.task.owner,
                "axis": pole.task.axis,
                "remaining_days": pole.remaining_days,
                "drag_days": pole.drag_days,
            }
            for pole in poles.poles
        ],
        "owners": [{"owner": each.name, "drag_days": each.drag_days} for each in poles.owners],
        "axes": [{"axis": each.name, "drag_days": each.drag_days} for each in poles.axes],
        "cut_percent": plan.cut_percent,
        "steps": [
            {
                "tasks": [task.id for task in step.tasks],
                "gain_days": step.gain_days,
                "total_days": step.total_days,
                "forecast": step.date,
            }
            for step in plan.steps
        ],
        "diminishes_after": plan.diminishes_after,
        "links": [
            {
                "from": each.link.predecessor,
                "to": each.successor.id,
                "type": each.link.type,
                "gain_days": each.gain_days,
            }
            for each in links.links
        ],
        "untried_links": links.untried,
    }
