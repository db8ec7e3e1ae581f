"""What the commands that shorten a plan work on: an assessment, and one of its dates."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from npi.cli.file_or_program import names_a_file
from npi.cli.options import operator
from npi.cli.output import say, say_if_sample
from npi.cli.plan_input import Order, read_path

if TYPE_CHECKING:
    from npi.readiness.assessment import Assessment
    from npi.readiness.buffer.fever import Baseline
    from npi.readiness.goals import Goal

ToGate = Annotated[
    str | None,
    typer.Option(metavar="PHASE", help="A gate, if not the one committed to or the production gate."),
]
Top = Annotated[int, typer.Option(min=1, metavar="N", help="How many rows to show. JSON has them all.")]
Levelled = Annotated[bool, typer.Option("--levelled", help="Compare dates that respect the servers.")]


class Opened(NamedTuple):
    assessment: "Assessment"
    baseline: "Baseline | None"
    phase: str | None
    """None for the plan's finish."""


def open_goal(
    subject: str,
    to: str | None,
    as_of: date | None,
    start: date | None,
    strict: bool,
    column: list[str] | None = None,
    date_order: Order | None = None,
    *,
    whole_file: bool = False,
) -> Opened:
    """With `whole_file`, a file's default date is its finish, so that days compare with `npi schedule`."""
    from npi.readiness.buffer.fever import current_baseline, phase_in_question

    if names_a_file(subject):
        from npi.services.file_assessments import assess_file

        assessment = assess_file(read_path(Path(subject), start, strict, column, date_order), as_of)
        return Opened(assessment, None, phase_in_question(assessment, None, to, whole_plan=whole_file))

    from npi.services.status import status

    now = status(operator(), subject, as_of)
    baseline = current_baseline(now.assessment, now.entries)
    return Opened(now.assessment, baseline, phase_in_question(now.assessment, baseline, to))


def say_goal(assessment: "Assessment", goal: "Goal") -> None:
    from npi.model.wording import some
    from npi.reports.goal_words import date_words, supply_words

    say_if_sample(assessment.program)
    say(f"{goal.title}: {date_words(goal)}. {supply_words(levelled=False)}.")
    if goal.open_ends:
        say(f"  {some(goal.open_ends)}.")
    say()
