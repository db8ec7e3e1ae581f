"""Risks and actions, in words."""

from datetime import date

from npi.model.formatting import format_date, pluralize
from npi.model.registers.actions import ActionTerms
from npi.readiness.risk import RiskAnalysis
from npi.readiness.risk_register import ListedRisk


def risk_status_words(listed: ListedRisk) -> str:
    risk = listed.risk
    if listed.overdue and risk.retire_by:
        return f"Open; was to be retired by {format_date(risk.retire_by)}"
    return {
        "drawn": f"Open; retire by {format_date(risk.retire_by)}" if risk.retire_by else "Open",
        "occurred": "Occurred: not drawn, so its task's time left must hold the delay",
        "task_inactive": "Not drawn: its task is inactive",
        "task_finished": "Not drawn: its task has finished",
        "closed": risk.state.capitalize(),
    }[listed.status]


def drawn_risks_words(analysis: RiskAnalysis) -> str:
    """Empty if none was."""
    count = len(analysis.simulation.risks)
    return f"{pluralize(count, 'open risk was', 'open risks were')} drawn." if count else ""


def action_status_words(terms: ActionTerms, today: date) -> str:
    if terms.due and terms.is_overdue(today):
        return f"Overdue by {pluralize((today - terms.due).days, 'day')}"
    return "Open" if terms.open else "Closed"
