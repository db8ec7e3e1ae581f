"""Sentences about owners' work, their answers and their axes, and the mail that asks for an update."""

from collections.abc import Sequence
from datetime import date, tzinfo

from npi.gating.ledger_text import answer_words
from npi.model.formatting import format_date, one_line, pluralize
from npi.readiness.assessment import Assessment
from npi.readiness.axis_grid import AxisCell, axis_grid
from npi.readiness.updates import AxisReport, Update
from npi.readiness.work import WorkItem
from npi.reports.text.status import STATE_WORDS, axis_cell_words

_MAX_IN_A_MAIL = 20


def due_words(item: WorkItem) -> str:
    if item.overdue:
        return f"Overdue since {format_date(item.due)}" if item.due else "Overdue"
    return f"Due {format_date(item.due)}" if item.due else "No date"


def update_words(zone: tzinfo, update: Update) -> str:
    """Such as `lab-lead, 8 Mar 2027: will finish on 12 Mar 2027. “The rack came late”`."""
    when = format_date(update.time.astimezone(zone))
    said = f" “{one_line(update.sentence)}”" if update.sentence else ""
    return f"{update.by}, {when}: {answer_words(update.answer, update.day)}.{said}"


def report_words(zone: tzinfo, report: AxisReport) -> str:
    when = format_date(report.time.astimezone(zone))
    return f"{report.terms.colour.capitalize()}, says {report.by} ({when}): “{one_line(report.terms.text)}”"


def axis_states(assessment: Assessment) -> dict[str, tuple[str, str]]:
    """By axis: its computed state, and words for it, at the first open gate at which it has anything."""
    grid, schedule = axis_grid(assessment), assessment.with_servers.schedule
    overdue = [schedule.tasks[number] for number in schedule.overdue.nonzero()[0].tolist()]
    phases = [gate.phase for gate in assessment.evaluation.gates if gate.state != "exited"]
    found: dict[str, tuple[str, str]] = {}
    for axis in assessment.program.axes:
        late = sum(task.axis == axis.id for task in overdue)
        if phase := next((each for each in phases if (axis.id, each.id) in grid), None):
            cell = grid[axis.id, phase.id]
            found[axis.id] = cell.state, _state_words(phase.name, cell, late)
        else:
            found[axis.id] = "unjudged", "no work or criteria at any open gate"
    return found


def _state_words(phase: str, cell: AxisCell, overdue: int) -> str:
    details = ", ".join(filter(None, (axis_cell_words(cell), f"{overdue:,} overdue" if overdue else "")))
    return f"{STATE_WORDS[cell.state][2:].lower()} at {phase}" + (f" ({details})" if details else "")


def request_text(asker: str, items: Sequence[WorkItem], axes: Sequence[str], today: date) -> str:
    """`axes` are the titles of those that need a colour."""
    lines = [f"- {one_line(item.title)} ({item.kind}): {due_words(item)}" for item in items[:_MAX_IN_A_MAIL]]
    if len(items) > _MAX_IN_A_MAIL:
        lines.append(f"- and {len(items) - _MAX_IN_A_MAIL:,} more")
    lines += (f"- {one_line(title)} (axis): a colour and two sentences" for title in axes)
    count = pluralize(len(items) + len(axes), "item")
    return "\n\n".join(
        (
            f"{asker} asks for your update on {count}, as of {format_date(today)}.",
            "\n".join(lines),
            "Answer in npi, with a date and a sentence for whatever has changed.",
        )
    )
