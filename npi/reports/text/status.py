"""Labels and sentences for states and forecasts."""

from collections import Counter
from datetime import datetime

from npi.model.dates import date_of
from npi.model.formatting import format_date, format_days, half_days, pluralize
from npi.model.nodes.node import Blocker
from npi.model.plan.graph_ids import criterion_node
from npi.model.program.criteria import Verdict
from npi.readiness.assessment import Assessment
from npi.readiness.axis_grid import AxisCell
from npi.readiness.outlook import due_blockers, outlook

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
    "not_due": "· Not due",
    "on_track": "● On track",
    "at_risk": "▲ At risk",
    "off_track": "✖ Off track",
    "unjudged": "· No criteria",
    "unplanned": "· No plan",
}
CHECK_WORDS = {"passed": "✔ Passed", "failed": "✖ Failed", "not_judged": "○ Not judged"}
AUDIT_WORDS = {"flagged": "✖ Flagged", "clear": "✔ Clear", "not_checked": "○ Not checked"}
_CRITERIA_WORDS = {
    "failed": ("criterion has failed", "criteria have failed"),
    "stale": ("criterion has stale evidence", "criteria have stale evidence"),
    "missing": ("criterion lacks evidence", "criteria lack evidence"),
    "not_due": ("criterion is not due yet", "criteria are not due yet"),
}
NO_PLAN = "No plan"
_MAX_REASONS = 6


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
        return ("at most " if open_ended else "") + f"{pluralize(-days, 'calendar day')} before supplier GA"
    return ("at least " if open_ended else "") + pluralize(days, "calendar day")


def gate_look(assessment: Assessment, phase_id: str) -> str:
    """A key of STATE_WORDS: the outlook until it is ready. With no criteria it is never shown as green."""
    gate = assessment.gate(phase_id)
    if (found := outlook(assessment, phase_id)) is None:
        return gate.state
    if found.unplanned:
        return "unplanned"
    if gate.state != "ready":
        return found.state
    if _is_judged(assessment, phase_id):
        return "ready"
    return "unjudged" if found.state == "on_track" else found.state


def _is_judged(assessment: Assessment, phase_id: str) -> bool:
    phase = assessment.gate(phase_id).phase
    return any(criterion.phase == phase.id for criterion in assessment.program.criteria)


def criterion_look(assessment: Assessment, criterion_id: str) -> str:
    """A key of STATE_WORDS."""
    if criterion_node(criterion_id) in assessment.graph.not_due:
        return "not_due"
    return assessment.evaluation.verdicts[criterion_id].state


def outlook_words(assessment: Assessment, phase_id: str) -> str:
    """Such as `At risk`. Empty for a gate that has exited."""
    found = outlook(assessment, phase_id)
    return found.words.capitalize() if found else ""


def headline(assessment: Assessment, phase_id: str) -> str:
    """The outlook and then the verdict, for where no coloured label leads."""
    return ". ".join(
        filter(None, (outlook_words(assessment, phase_id), verdict_sentence(assessment, phase_id)))
    )


def outlook_reasons(assessment: Assessment, phase_id: str) -> tuple[str, ...]:
    found = outlook(assessment, phase_id)
    return tuple(f"{reason.rstrip('.')}." for reason in found.reasons[:_MAX_REASONS]) if found else ()


def progress_words(assessment: Assessment) -> str:
    """How old the progress is, where the dates take work as on plan between updates."""
    recorded, today = assessment.evaluation.stated.progress, assessment.status_date
    if not (assessment.program.updates and recorded and today) or assessment.is_finished:
        return ""
    days = (date_of(today) - recorded).days
    age = f"{pluralize(days, 'day')} ago, on {format_date(recorded)}" if days > 0 else "today"
    return f"Progress was last recorded {age}. Work that fell due in the last week is taken as on plan."


def clears_words(assessment: Assessment, node: str) -> str:
    """The date with servers."""
    schedule = assessment.with_servers.schedule
    if schedule.is_overdue(node):
        return "overdue"
    return "no estimate" if node in assessment.graph.unestimated else format_date(schedule.finish_of(node))


def clears_cell(assessment: Assessment, blocker: Blocker) -> datetime | str:
    clears = None if assessment.schedule.is_overdue(blocker.node) else assessment.clears_on(blocker)
    return clears or clears_words(assessment, blocker.node)


def verdict_sentence(assessment: Assessment, phase_id: str) -> str:
    gate = assessment.gate(phase_id)
    name, when = gate.phase.name, forecast_words(assessment, phase_id)
    if gate.state == "exited":
        return f"{name} has exited: {when}."
    if gate.state == "ready":
        caveat = "" if _is_judged(assessment, phase_id) else ", but no criterion judges it"
        left = sum(
            count for (_, phase), count in assessment.graph.open_tasks.items() if phase == gate.phase.id
        )
        work = f" {pluralize(left, 'task is', 'tasks are')} still open. Forecast: {when}." if left else ""
        return f"{name} is ready to exit{caveat}.{work}"
    if gate.state == "awaiting_signoff":
        return f"{name} awaits sign-off by {pluralize(len(gate.blockers), 'group')}. Forecast: {when}."
    if due := due_blockers(assessment, gate):
        return f"{name} is not ready: {pluralize(len(due), 'blocker')}. Forecast: {when}."
    return f"{name} is not ready yet, and nothing that is due blocks it. Forecast: {when}."


def reason_words(assessment: Assessment, phase_id: str) -> str:
    """Why a gate is blocked, in one sentence. Empty if it is not."""
    gate = assessment.gate(phase_id)
    if gate.state != "blocked":
        return ""
    states: Counter[str] = Counter(
        criterion_look(assessment, each.id)
        for each in assessment.program.criteria
        if each.phase == gate.phase.id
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
