"""Frozen reviews, and what moved between two moments, as JSON."""

from dataclasses import asdict
from typing import Any

from npi.gating.gates.reviews import Review
from npi.readiness.diffs import Diff, DiffSide
from npi.reports.schemas.buffer import account_json


def review_json(review: Review) -> dict[str, Any]:
    return review.terms.model_dump(include={"number", "phase", "verdict"}) | {
        "time": review.terms.moment,
        "by": review.entry.by,
        "entry": review.entry.number,
    }


def diff_json(diff: Diff) -> dict[str, Any]:
    moved = diff.account
    return {
        "phase": diff.phase.id,
        "before": _side(diff.before, diff.phase.id),
        "after": _side(diff.after, diff.phase.id),
        "slip_days": moved.days if moved else None,
        "causes": account_json(moved) if moved else [],
        "gates": [asdict(change) for change in diff.gates],
        "criteria": [asdict(change) for change in diff.criteria],
        "groups": [asdict(change) for change in diff.signoffs],
        "changes": [{"entry": each.entry.number, **each.change.model_dump()} for each in diff.changes],
        "finished": [task.id for task in diff.finished],
        "added": [task.id for task in diff.added],
        "removed": [task.id for task in diff.removed],
    }


def _side(snapshot: DiffSide, phase_id: str) -> dict[str, Any]:
    assessment = snapshot.assessment
    known = any(phase.id == phase_id for phase in assessment.program.phases)
    forecast = assessment.forecast(phase_id) if known else None
    return {
        "time": snapshot.moment,
        "review": snapshot.review,
        "forecast": forecast.date if forecast else None,
        "no_earlier_than": bool(forecast and forecast.unestimated_reasons),
        "ttp_days": assessment.ttp_days,
    }
