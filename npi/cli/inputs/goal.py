"""The FILE|PROGRAM argument, and the gate or finish date that a command works on."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from npi.cli.inputs.plan import FileOptions, read_path
from npi.cli.options import operator
from npi.cli.output import say, say_if_sample
from npi.model.formatting import truncated_list

if TYPE_CHECKING:
    from npi.readiness.assessment import Assessment
    from npi.readiness.buffer.fever import Baseline
    from npi.readiness.goals import Goal
    from npi.services.state.snapshots import ProgramSnapshot


ToGate = Annotated[
    str | None,
    typer.Option(metavar="PHASE", help="A gate, if not the one committed to or the production gate."),
]
Top = Annotated[int, typer.Option(min=1, metavar="N", help="How many rows to show. JSON has them all.")]
Levelled = Annotated[bool, typer.Option("--levelled", help="Work on the dates with the servers that exist.")]

FileOrProgram = Annotated[
    str, typer.Argument(metavar="FILE|PROGRAM", help="A plan or program file, or a stored program's id.")
]

_MAX_FILE_NAME_LENGTH = 255
_FILE_SUFFIXES = {".yaml", ".yml", ".json", ".xml", ".csv", ".tsv", ".txt", ".xlsx", ".mpp", ".xer", ".sm"}


class Opened(NamedTuple):
    assessment: "Assessment"
    baseline: "Baseline | None"
    phase: str | None
    """None for the plan's finish."""


def open_goal(
    subject: str,
    to: str | None,
    as_of: date | None,
    reading: FileOptions,
    *,
    whole_file: bool = False,
    user: str | None = None,
) -> Opened:
    """With `whole_file`, a file's default date is its finish, so that days compare with `npi schedule`."""
    from npi.readiness.buffer.fever import phase_in_question

    if names_a_file(subject):
        from npi.services.imports.file_schedules import assess_file

        assessment = assess_file(read_path(Path(subject), reading), as_of)
        return Opened(assessment, None, phase_in_question(assessment, None, to, whole_plan=whole_file))

    from npi.services.state.snapshots import load_snapshot

    return stored_goal(load_snapshot(operator(user), subject, as_of), to)


def stored_goal(now: "ProgramSnapshot", to: str | None) -> Opened:
    from npi.readiness.buffer.fever import current_baseline, phase_in_question

    baseline = current_baseline(now.assessment, now.entries)
    return Opened(now.assessment, baseline, phase_in_question(now.assessment, baseline, to))


def say_goal(assessment: "Assessment", goal: "Goal", levelled: bool) -> None:
    from npi.reports.text.goals import date_words, supply_words

    say_if_sample(assessment.program)
    say(f"{goal.title}: {date_words(goal)}. {supply_words(levelled and bool(assessment.program.servers))}.")
    if goal.unestimated_reasons:
        say(f"  {truncated_list(goal.unestimated_reasons)}.")
    say()


def names_a_file(argument: str) -> bool:
    """A misspelt path should be reported as a missing file, not as a missing program."""
    path = Path(argument)
    like_a_path = path.name != argument or path.suffix.lower() in _FILE_SUFFIXES
    return like_a_path or len(argument.encode(errors="replace")) > _MAX_FILE_NAME_LENGTH or path.is_file()
