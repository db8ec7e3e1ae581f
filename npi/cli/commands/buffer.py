"""`npi baseline`, `buffer`, `trend` and `padding`."""

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from npi.cli.inputs.goal import FileOrProgram, ToGate, Top, names_a_file, open_goal, say_goal, stored_goal
from npi.cli.inputs.plan import NO_OPTIONS, FileOptions, with_file_options
from npi.cli.options import SHORTEN_PANEL, As, AsOf, Json, ProgramId, Reason, moment, operator, parsing
from npi.cli.output import print_json, print_table, progress_bar, say, say_if_sample
from npi.model.formatting import format_date, format_days, half_days, pluralize

if TYPE_CHECKING:
    from npi.readiness.buffer.fever import Fever, TrendPoint
    from npi.readiness.buffer.sizing import Size
    from npi.readiness.goals import Goal
    from npi.readiness.journal.account import Account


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
    from npi.model.plan.duration import parse_duration
    from npi.reports.schemas.buffer import CommitmentJson
    from npi.services.plans.baselines import set_baseline

    if sum(each is not None for each in (method, buffer, commit)) > 1:
        raise typer.BadParameter("Give only one of --method, --buffer and --commit.")
    with parsing("--buffer"):
        size = parse_duration(buffer) if buffer is not None else (method or commit)
    with progress_bar("Runs") as progress:
        fever = set_baseline(operator(user), program, size, reason, phase_id=to, progress=progress)
    if json:
        print_json(CommitmentJson.of(fever=fever))
    else:
        _say_baseline(fever)


@commands.command(rich_help_panel=SHORTEN_PANEL)
@with_file_options
def buffer(
    subject: FileOrProgram,
    to: ToGate = None,
    top: Top = 10,
    as_of: AsOf = None,
    reading: FileOptions = NO_OPTIONS,
    json: Json = False,
) -> None:
    """Show the shared buffer, what has used it, and the size that each method suggests today."""
    from npi.readiness.buffer.fever import fever
    from npi.readiness.buffer.sizing import suggested_sizes
    from npi.readiness.goals import goal
    from npi.reports.schemas.buffer import BufferJson
    from npi.reports.text.goals import fever_sentence
    from npi.services.plans.baselines import buffer_account
    from npi.services.state.snapshots import load_snapshot

    snapshot = None if names_a_file(subject) else load_snapshot(operator(), subject, as_of)
    assessment, baseline, phase = (
        stored_goal(snapshot, to) if snapshot else open_goal(subject, to, as_of, reading)
    )
    committed = baseline if baseline and (not to or baseline.terms.phase == phase) else None
    phase = committed.terms.phase if committed else phase
    dated = (assessment if committed else assessment.committed_to(phase)).with_servers
    target = goal(dated, phase)
    state = fever(assessment, committed) if committed else None
    with progress_bar("Journal") as progress:
        account = (
            buffer_account(operator(), snapshot, committed, progress) if snapshot and committed else None
        )
    with progress_bar("Runs") as progress:
        sizes = suggested_sizes(dated, target, progress)
    if json:
        print_json(BufferJson.of(goal=target, fever=state, account=account, suggested=sizes))
        return
    say_goal(assessment, target, levelled=True)
    if state and account:
        _say_baseline(state)
        say(fever_sentence(state) + "\n")
        _print_account(account, top)
    else:
        say("No baseline commits to this date. `npi baseline` sets one on a stored program.\n")
    _print_sizes(sizes, target)


def _say_baseline(fever: "Fever") -> None:
    from npi.reports.text.goals import METHOD_WORDS

    terms = fever.baseline.terms
    forecast = ("no earlier than " if terms.no_earlier_than else "") + format_date(terms.forecast)
    say(
        f"Baseline {fever.baseline.number} of the {fever.goal.title}: {forecast}. "
        f"Commitment: {format_date(terms.commitment)}. "
        f"Buffer: {format_days(half_days(fever.buffer_days), 'working')} ({METHOD_WORDS[terms.method]})."
    )


def _print_account(account: "Account", top: int) -> None:
    from npi.reports.text.diffs import reason_words, rounded_shares
    from npi.reports.text.goals import cause_words, days_words

    shares = rounded_shares(account)
    rows = [
        (s.subject.id, s.subject.title, cause_words(s), days_words(days), s.subject.owner, reason_words(s))
        for s, days in shares[:top]
    ]
    if rest := shares[top:]:
        rows.append(("", f"{len(rest):,} more", "", days_words(sum(days for _, days in rest)), "", ""))
    if rows:
        total = ("", "Total", "", days_words(half_days(account.days)), "", "")
        headers = ("Id", "Task", "Cause", "Days", "Owner", "Reason")
        print_table("What used or returned buffer", headers, [*rows, total])


def _print_sizes(sizes: Sequence["Size"], target: "Goal") -> None:
    from npi.reports.text.goals import METHOD_WORDS, date_words

    rows = [
        (
            METHOD_WORDS[size.method],
            size.days,
            date_words(target, size.commitment),
            f"the default range, for {pluralize(size.default_ranges, 'task')}" if size.default_ranges else "",
        )
        for size in sizes
    ]
    if rows:
        print_table(
            "Suggested for the work that is left", ("Method", "Working days", "Commitment", "Assumes"), rows
        )


@commands.command(rich_help_panel=SHORTEN_PANEL)
def trend(
    program: ProgramId,
    points: Annotated[int | None, typer.Option(metavar="N", help="The most moments to assess.")] = None,
    as_of: AsOf = None,
    json: Json = False,
) -> None:
    """Show each gate's forecast and the buffer over time."""
    from npi.readiness.buffer.fever import baselines
    from npi.readiness.goals import open_phases
    from npi.reports.schemas.buffer import TrendJson
    from npi.services.reviews.trends import trend
    from npi.services.state.snapshots import load_snapshot

    now = load_snapshot(context := operator(), program, as_of)
    with progress_bar("Assessing") as progress:
        found = trend(context, now, points, progress)
    if json:
        print_json(TrendJson.of(baselines=baselines(now.entries), points=found))
        return
    say_if_sample(now.assessment.program)
    phases: list[str | None] = [*open_phases(now.assessment)]
    _print_trend(found, phases or [None], bool(now.assessment.program.servers))


def _print_trend(points: Sequence["TrendPoint"], phases: Sequence[str | None], levelled: bool) -> None:
    from npi.reports.text.goals import ZONE_WORDS, date_words, supply_words, used_words

    rows = []
    for point in points:
        row = [format_date(point.moment)]
        row += (date_words(point.forecasts[each]) if each in point.forecasts else "" for each in phases)
        if fever := point.fever:
            row += (str(fever.baseline.number), f"{fever.complete_percent:.0f}%")
            row += (used_words(fever), ZONE_WORDS[fever.zone])
        rows.append(row)
    headers = ["As of", *(points[-1].forecasts[each].title for each in phases)]
    if any(point.fever for point in points):
        headers += ("Baseline", "Chain done", "Buffer used", "Zone")
    print_table(supply_words(levelled), headers, rows)


@commands.command(rich_help_panel=SHORTEN_PANEL)
@with_file_options
def padding(
    subject: FileOrProgram, as_of: AsOf = None, reading: FileOptions = NO_OPTIONS, json: Json = False
) -> None:
    """Look for time kept outside the shared buffer: buffer tasks, unexplained lags, generous estimates."""
    from npi.readiness.buffer.padding import padding_signs
    from npi.reports.schemas.buffer import PaddingJson
    from npi.reports.text.goals import days_words

    assessment = open_goal(subject, None, as_of, reading).assessment
    signs = padding_signs(assessment.schedule)
    if json:
        print_json(PaddingJson.each(signs))
        return
    say_if_sample(assessment.program)
    if signs:
        rows = [
            (each.subject, days_words(each.days), "yes" if each.critical else "", each.text) for each in signs
        ]
        print_table("Signs of padding", ("Task or owner", "Days", "Critical", "Sign"), rows)
    else:
        say("No buffer task, unexplained lag or owner who finishes far early was found.")
