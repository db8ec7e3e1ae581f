"""Labels and sentences for states and forecasts."""

from collections import Counter

from npi.model.formatting import format_date, format_days, half_days, pluralize
from npi.model.program.criteria import Verdict
from npi.readiness.assessment import Assessment
from npi.readiness.axis_grid import AxisCell

NO_DATE = "no date"
"""For what follows a task that can never fit the supply of servers."""
STATE_WORDS = {
    "met": "✔ Met",
    "failed": "✖ Failed",
    "missing": "○ Missing",
    "stale": "◔ Stale",
    "waived": "◆ Waived",
    "pending": "○ Pending",
    "approved": "✔ Approved",
    "vetoed": "✖ Vetoed",
    "blocked": "✖ Blocked",
    "awaiting_signoff": "◔ Awaiting sign-off",
    "ready": "✔ Ready",
    "exited": "■ Exited",
    "declared": "□ Declared",
    "unjudged": "· No criteria",
}
CHECK_WORDS = {"passed": "✔ Passed", "failed": "✖ Failed", "not_judged": "○ Not judged"}
AUDIT_WORDS = {"flagged": "✖ Flagged", "clear": "✔ Clear", "not_checked": "○ Not checked"}
_CRITERIA_WORDS = {
    "failed": ("criterion has failed", "criteria have failed"),
    "stale": ("criterion has stale evidence", "criteria have stale evidence"),
    "missing": ("criterion lacks evidence", "criteria lack evidence"),
}


def forecast_words(assessment: Assessment, phase_id: str) -> str:
    """The date with servers."""
    gate, forecast = assessment.gate(phase_id), assessment.with_servers.forecast(phase_id)
    if forecast.unfit_reasons:
        return NO_DATE
    if gate.declared:
        return f"{format_date(gate.exited_on)} (declared)" if gate.exited_on else "declared"
    return (
        f"no earlier than {format_date(forecast.date)}"
        if forecast.unestimated_reasons
        else format_date(forecast.date)
    )


def ttp_words(assessment: Assessment, *, with_servers: bool = True) -> str:
    dated = assessment.with_servers if with_servers else assessment
    return ttp_days_words(dated.ttp_days, bool(dated.internal_ga.unestimated_reasons))


def ttp_days_words(days: int | None, open_ended: bool) -> str:
    if days is None:
        return "not known"
    if days < 0:
        return ("at most " if open_ended else "") + f"{pluralize(-days, 'day')} before supplier GA"
    return ("at least " if open_ended else "") + pluralize(days, "day")


def gate_look(assessment: Assessment, phase_id: str) -> str:
    """A key of STATE_WORDS. A gate with no criteria can be ready, but is never shown as green."""
    gate = assessment.gate(phase_id)
    judged = any(criterion.phase == gate.phase.id for criterion in assessment.program.criteria)
    return "unjudged" if gate.state == "ready" and not judged else gate.state


def verdict_sentence(assessment: Assessment, phase_id: str) -> str:
    gate = assessment.gate(phase_id)
    name, when = gate.phase.name, forecast_words(assessment, phase_id)
    if gate.state == "exited":
        return f"{name} has exited: {when}."
    if gate.state == "ready":
        caveat = ", but no criterion judges it" if gate_look(assessment, phase_id) == "unjudged" else ""
        left = sum(
            count for (_, phase), count in assessment.graph.open_tasks.items() if phase == gate.phase.id
        )
        work = f" {pluralize(left, 'task is', 'tasks are')} still open. Forecast: {when}." if left else ""
        return f"{name} is ready to exit{caveat}.{work}"
    if gate.state == "awaiting_signoff":
        return f"{name} awaits sign-off by {pluralize(len(gate.blockers), 'group')}. Forecast: {when}."
    return f"{name} is not ready: {pluralize(len(gate.blockers), 'blocker')}. Forecast: {when}."


def reason_words(assessment: Assessment, phase_id: str) -> str:
    """Why a gate is blocked, in one sentence. Empty if it is not."""
    gate, verdicts = assessment.gate(phase_id), assessment.evaluation.verdicts
    if gate.state != "blocked":
        return ""
    states: Counter[str] = Counter(
        verdicts[each.id].state for each in assessment.program.criteria if each.phase == gate.phase.id
    )
    parts = [f"{each.group.title} has vetoed" for each in gate.signoffs if each.state == "vetoed"]
    parts += [pluralize(states[state], *words) for state, words in _CRITERIA_WORDS.items() if states[state]]
    parts += [blocker.text.rstrip(".") for blocker in gate.blockers if not blocker.counted]
    return "; ".join(parts) + "."


def summary_beside_basis(verdict: Verdict) -> str:
    """The verdict's summary, without the first-pass yield if the basis repeats it."""
    first_pass_yield = verdict.basis.partition("; ")[0]
    return verdict.summary.replace(f"; {first_pass_yield}", "") if verdict.first_pass else verdict.summary


def axis_date_words(cell: AxisCell) -> str:
    """Short, to fit a grid. An axis with no work left has no date of its own."""
    return ("≥ " if cell.open_ended else "") + format_date(cell.forecast) if cell.open_tasks else ""


def axis_cell_words(cell: AxisCell) -> str:
    parts = (
        f"{cell.met} of {cell.criteria} met" if cell.criteria else "",
        f"{cell.waived} waived" if cell.waived else "",
        f"{pluralize(cell.open_tasks, 'task')} open" if cell.open_tasks else "",
    )
    return ", ".join(filter(None, parts))


def move_words(working_days: float) -> str:
    if not round(working_days, 2):
        return "no change"
    days = half_days(abs(working_days))
    length = format_days(days, "working") if days else "under half a working day"
    return f"{length} {'later' if working_days > 0 else 'earlier'}"
