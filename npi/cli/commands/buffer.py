"""`npi baseline`, `buffer`, `padding` and `trend`."""

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from npi.cli.file_or_program import FileOrProgram
from npi.cli.goal_input import ToGate, Top, open_goal, say_goal
from npi.cli.options import SHORTEN_PANEL, As, AsOf, Json, ProgramId, Reason, Start, moment, operator
from npi.cli.output import print_json, print_table, say
from npi.cli.plan_input import Strict
from npi.cli.progress import progress_bar

if TYPE_CHECKING:
    from npi.readiness.buffer.fever import Fever
    from npi.readiness.buffer.sizing import Size
    from npi.readiness.slips.account import Account

commands = typer.Typer()


@commands.command(rich_help_panel=SHORTEN_PANEL)
def baseline(
    program: ProgramId,
    user: As,
    method: Annotated[
        Literal["half-chain", "root-sum-squares", "p80"] | None,
        typer.Option(help="How to size the buffer. By default the program's, or half-chain."),
    ] = None,
    buffer: Annotated[str | None, typer.Option(metavar="LENGTH", help="The buffer, such as 15d.")] = None,
    commit: Annotated[
        date | None, typer.Option(parser=moment, metavar="DATE", help="The commitment.")
    ] = None,
    to: ToGate = None,
    reason: Reason = "",
    json: Json = False,
) -> None:
    """Record today's unpadded forecast, and commit to a date a shared buffer after it."""
    from npi.model.duration import parse_duration
    from npi.reports.buffer_json import baseline_json, fever_json
    from npi.services.baselines import set_baseline

    if sum(each is not None for each in (method, buffer, commit)) > 1:
        raise typer.BadParameter("Give only one of --method, --buffer and --commit.")
    try:
        size = method or commit if buffer is None else parse_duration(buffer)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--buffer") from None
    with progress_bar("Runs") as progress:
        fever = set_baseline(operator(user), program, size, reason, phase_id=to, progress=progress)
    if json:
        print_json({"baseline": baseline_json(fever.baseline), "buffer": fever_json(fever)})
    else:
        _say_baseline(fever)


@commands.command(rich_help_panel=SHORTEN_PANEL)
def buffer(
    subject: FileOrProgram,
    to: ToGate = None,
    top: Top = 10,
    as_of: AsOf = None,
    start: Start = None,
    strict: Strict = False,
    json: Json = False,
) -> None:
    """Show the shared buffer, what has used it, and the size that each method suggests today."""
    from npi.readiness.buffer.fever import fever
    from npi.readiness.buffer.sizing import suggested_sizes
    from npi.readiness.goals import goal
    from npi.reports.buffer_json import buffer_json
    from npi.reports.goal_words import fever_sentence
    from npi.services.baselines import buffer_account

    assessment, baseline, phase = open_goal(subject, to, as_of, start, strict)
    target, committed = (
        goal(assessment, phase),
        baseline if baseline and baseline.terms.phase == phase else None,
    )
    state = fever(assessment, committed) if committed else None
    account = buffer_account(operator(), assessment, committed) if committed else None
    with progress_bar("Runs") as progress:
        sizes = suggested_sizes(assessment, target, progress)
    if json:
        print_json(buffer_json(target, sizes, state, account))
        return
    say_goal(assessment, target)
    if state and account:
        _say_baseline(state)
        say(fever_sentence(state) + "\n")
        _print_account(account, top)
    else:
        say("No baseline commits to this date. `npi baseline` sets one on a stored program.\n")
    _print_sizes(sizes, bool(target.open_ends))


@commands.command(rich_help_panel=SHORTEN_PANEL)
def padding(
    subject: FileOrProgram,
    as_of: AsOf = None,
    start: Start = None,
    strict: Strict = False,
    json: Json = False,
) -> None:
    """Look for time kept outside the shared buffer: buffer tasks, unexplained lags, generous estimates."""
    from npi.readiness.buffer.padding import padding_signs
    from npi.reports.buffer_json import padding_json
    from npi.reports.goal_words import days_words

    signs = padding_signs(open_goal(subject, None, as_of, start, strict).assessment.schedule)
    if json:
        print_json(padding_json(signs))
    elif signs:
        rows = [(each.subject, days_words(each.days), "yes" * each.critical, each.text) for each in signs]
        print_table("Signs of padding", ("Task or owner", "Days", "Critical", "Sign"), rows)
    else:
        say("No buffer task, unexplained lag or owner who finishes far early was found.")


@commands.command(rich_help_panel=SHORTEN_PANEL)
def trend(
    program: ProgramId,
    points: Annotated[int | None, typer.Option(metavar="N", help="The most moments to assess.")] = None,
    as_of: AsOf = None,
    json: Json = False,
) -> None:
    """Show each gate's forecast and the buffer over time."""
    from npi.model.wording import day
    from npi.readiness.buffer.fever import baselines
    from npi.readiness.goals import open_phases
    from npi.reports.buffer_json import trend_json
    from npi.reports.goal_words import ZONE_WORDS, date_words, used_words
    from npi.services.status import status
    from npi.services.trends import trend

    now = status(context := operator(), program, as_of)
    with progress_bar("Assessing") as progress:
        found = trend(context, now, points, progress)
    if json:
        print_json(trend_json(found, baselines(now.entries)))
        return
    latest = found[-1].forecasts
    phases: list[str | None] = [*open_phases(now.assessment)]
    phases = phases or [None]
    rows = [
        (
            day(point.moment),
            *(date_words(point.forecasts[each]) if each in point.forecasts else "" for each in phases),
            *(
                (f.baseline.number, f"{f.complete_percent:.0f}%", used_words(f), ZONE_WORDS[f.zone])
                if (f := point.fever)
                else ()
            ),
        )
        for point in found
    ]
    headers = (
        "As of",
        *(latest[each].title for each in phases),
        "Baseline",
        "Chain done",
        "Buffer used",
        "Zone",
    )
    print_table("Unpadded forecasts, as if servers were no limit", headers, rows)


def _say_baseline(fever: "Fever") -> None:
    from npi.model.wording import count, day
    from npi.reports.goal_words import METHOD_WORDS

    terms = fever.baseline.terms
    forecast = ("no earlier than " if terms.no_earlier_than else "") + day(terms.forecast)
    say(
        f"Baseline {fever.baseline.number} of the {fever.goal.title}: {forecast}. "
        f"Commitment: {day(terms.commitment)}. "
        f"Buffer: {count(round(fever.buffer_days, 2), 'working day')} ({METHOD_WORDS[terms.method]})."
    )


def _print_account(account: "Account", top: int) -> None:
    from npi.reports.goal_words import cause_words, days_words

    rows = [
        (each.task.id, each.task.title, cause_words(each), days_words(each.days))
        for each in account.shares[:top]
    ]
    if rest := account.shares[top:]:
        rows.append(("", f"{len(rest):,} more", "", days_words(sum(each.days for each in rest))))
    if rows:
        total = ("", "Total", "", days_words(account.days))
        print_table("What used or returned buffer", ("Id", "Task", "Cause", "Days"), [*rows, total])


def _print_sizes(sizes: Sequence["Size"], open_ended: bool) -> None:
    from npi.model.wording import count, day
    from npi.reports.goal_words import METHOD_WORDS

    rows = [
        (
            METHOD_WORDS[size.method],
            size.days,
            "no earlier than " * open_ended + day(size.commitment),
            f"the default range, for {count(size.default_ranges, 'task')}" if size.default_ranges else "",
        )
        for size in sizes
    ]
    if rows:
        print_table(
            "Suggested for the work that is left", ("Method", "Working days", "Commitment", "Assumes"), rows
        )
