"""`npi report`, `review`, `diff`, `ledger` and `audit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from npi.cli.options import REVIEW_PANEL, As, AsOf, Json, PhaseId, ProgramId, operator, parsing
from npi.cli.output import print_json, print_table, progress_bar, say, say_if_sample
from npi.model.formatting import format_date, pluralize
from npi.reports.pack.agenda import NO_AGENDA, SECTIONS, Agenda

if TYPE_CHECKING:
    from npi.model.ledger.reviews import ReviewOrDate
    from npi.readiness.diffs import Diff


commands = typer.Typer()
reviews = typer.Typer(help="Freeze and list numbered phase reviews.", no_args_is_help=True)
commands.add_typer(reviews, name="review", rich_help_panel=REVIEW_PANEL)

Output = Annotated[
    Path, typer.Option("--output", "-o", metavar="FILE", help="Ends in .pdf, .pptx, .xlsx or .html.")
]
Review = Annotated[
    int | None, typer.Option(metavar="N", help="A frozen review's number. Without it, a draft.")
]
Since = Annotated[
    str | None,
    typer.Option(metavar="N|DATE", help="The review or date to compare with; by default the last review."),
]
Until = Annotated[str | None, typer.Option(metavar="N|DATE", help="A later review or date; by default now.")]
Ask = Annotated[str, typer.Option(metavar="TEXT", help="What the meeting is asked to do.")]
Recommendation = Annotated[str, typer.Option(metavar="TEXT", help="What the TPM recommends.")]
Summary = Annotated[str, typer.Option(metavar="TEXT", help="The TPM's own summary.")]
LeaveOut = Annotated[
    list[str] | None, typer.Option(metavar="SECTION", help=f"Any of: {', '.join(SECTIONS)}.")
]
NextPhase = Annotated[str | None, typer.Argument(metavar="PHASE", help="By default, the next gate.")]
Markdown = Annotated[
    bool, typer.Option("--markdown", help="A short status to paste into a chat; by default of the past week.")
]


@commands.command(rich_help_panel=REVIEW_PANEL)
def report(
    program: ProgramId,
    phase: PhaseId,
    output: Output,
    review: Review = None,
    as_of: AsOf = None,
    since: Since = None,
    ask: Ask = "",
    recommendation: Recommendation = "",
    summary: Summary = "",
    leave_out: LeaveOut = None,
) -> None:
    """Write a review pack: a draft of now, or a frozen review."""
    from npi.services.imports.files import write_file
    from npi.services.reviews.pack_formats import pack_format
    from npi.services.reviews.packs import draft_pack, frozen_pack

    written_as = pack_format(output.suffix)
    agenda = Agenda(ask, recommendation, summary, tuple(leave_out or ()))
    if review is None:
        pack = draft_pack(operator(), program, phase, as_of, _review_or_date(since, "--since"), agenda)
    elif as_of or since or agenda != NO_AGENDA:
        raise typer.BadParameter(
            "A frozen review never changes: leave out --as-of, --since and the other options of a draft.",
            param_hint="--review",
        )
    else:
        pack = frozen_pack(operator(), program, review, phase)
    write_file(output, written_as.render(pack))
    say(f"{pack.summary.verdict}\nWrote {output}. {pack.subtitle}.")


@reviews.command()
def freeze(
    program: ProgramId,
    phase: PhaseId,
    user: As,
    since: Since = None,
    ask: Ask = "",
    recommendation: Recommendation = "",
    summary: Summary = "",
    leave_out: LeaveOut = None,
    json: Json = False,
) -> None:
    """Keep the pack of now as a numbered review, which never changes."""
    from npi.reports.schemas.reviews import ReviewJson
    from npi.services.reviews.packs import freeze_review

    agenda = Agenda(ask, recommendation, summary, tuple(leave_out or ()))
    frozen = freeze_review(operator(user), program, phase, _review_or_date(since, "--since"), agenda)
    if json:
        print_json(ReviewJson.of(frozen))
        return
    number = frozen.terms.number
    say(f"Review {number} is frozen. {frozen.terms.verdict}")
    say(f"Write it with: npi report {program} {phase} --review {number} -o review-{number}.pdf")


@reviews.command("list")
def list_reviews(program: ProgramId, json: Json = False) -> None:
    """List the frozen reviews."""
    from npi.reports.schemas.reviews import ReviewJson
    from npi.services.reviews.packs import list_reviews

    found = list_reviews(operator(), program)
    if json:
        print_json(ReviewJson.each(found))
    elif found:
        rows = [
            (r.terms.number, r.terms.phase, format_date(r.terms.moment), r.entry.by, r.terms.verdict)
            for r in found
        ]
        print_table("Reviews", ("Number", "Phase", "Frozen", "By", "Verdict"), rows)
    else:
        say(f"No review is frozen yet. Freeze one with: npi review freeze {program} PHASE --as USER")


@commands.command(rich_help_panel=REVIEW_PANEL)
def diff(
    program: ProgramId,
    phase: NextPhase = None,
    since: Since = None,
    until: Until = None,
    markdown: Markdown = False,
    json: Json = False,
) -> None:
    """Show what moved a gate since a review or date, and why."""
    from npi.reports.schemas.reviews import diff_json
    from npi.reports.text.weekly import weekly_status
    from npi.services.reviews.diffs import compare, past_week

    if markdown and json:
        raise typer.BadParameter("Choose --markdown or --json, not both.")
    start, end = _review_or_date(since, "--since"), _review_or_date(until, "--until")
    weekly = markdown and start is None
    with progress_bar("Journal") as progress:
        if weekly:
            found = past_week(operator(), program, phase, end, progress)
        else:
            found = compare(operator(), program, phase, start, end, progress)
    if json:
        print_json(diff_json(found))
    elif markdown:
        say(weekly_status(found).rstrip())
    else:
        _print_diff(found)


def _review_or_date(text: str | None, option: str) -> "ReviewOrDate | None":
    from npi.model.ledger.reviews import parse_review_or_date

    with parsing(option):
        return None if text is None else parse_review_or_date(text)


def _print_diff(found: "Diff") -> None:
    from npi.reports.text import diffs as words
    from npi.reports.text.goals import cause_words

    say_if_sample(found.after.assessment.program)
    say(words.move_sentence(found))
    say(f"{words.work_sentence(found)}\n")
    if shares := words.rounded_shares(found.account) if found.account else []:
        rows = [
            (s.subject.title, cause_words(s), s.subject.owner, words.signed_days(days), words.reason_words(s))
            for s, days in shares
        ]
        print_table("Causes", ("What", "Cause", "Owner", "Working days", "Reason"), rows)
    print_table("Forecasts", ("Gate", "Was", "Is"), words.forecast_moves(found))
    if changes := words.state_changes(found):
        states = [
            (each.title, words.state_words(each.before), words.state_words(each.after)) for each in changes
        ]
        print_table("Changes of state", ("What", "Was", "Is"), states)
    for each in found.changes:
        say(f"{'Loosens' if each.change.loosens else 'Changes'} the {each.change.kind}: {each.change.text}")
    for text in found.risk_changes:
        say(f"Risks: {text}.")


@commands.command(rich_help_panel=REVIEW_PANEL)
def ledger(
    program: ProgramId,
    since: Annotated[int, typer.Option(min=0, metavar="ENTRY", help="Only what came after this entry.")] = 0,
    group: Annotated[str | None, typer.Option(metavar="GROUP", help="Only what concerns this group.")] = None,
    as_of: AsOf = None,
    json: Json = False,
) -> None:
    """List who did what, when and why."""
    from npi.reports.schemas.ledger import EntryJson
    from npi.services.reviews.ledger import ledger as ledger_lines

    lines = ledger_lines(operator(), program, since, group, as_of)
    if json:
        print_json(EntryJson.each(lines))
        return
    rows = (
        (
            line.entry.number,
            f"{line.entry.time:%Y-%m-%d %H:%M}",
            line.entry.actor.via,
            line.text + "".join(f"\nIt waits for {whom}." for whom in line.waits_for),
        )
        for line in lines
    )
    print_table(f"Ledger of {program}", ("Entry", "Time (UTC)", "Through", "What"), rows)


@commands.command(rich_help_panel=REVIEW_PANEL)
def audit(
    program: ProgramId,
    known_hash: Annotated[
        str | None, typer.Option("--hash", metavar="HASH", help="As printed in a review pack.")
    ] = None,
    json: Json = False,
) -> None:
    """Verify the ledger and the evidence. Exits 1 if they were altered, and names the entry or batch."""
    from npi.reports.schemas.ledger import AuditJson
    from npi.services.admin.audit import audit

    found = audit(operator(), program, known_hash)
    if json:
        print_json(AuditJson.of(found))
    elif found.fault:
        say(f"The ledger of {program} is not intact. {found.fault.text}.")
    else:
        say(f"The ledger of {program} is intact: {pluralize(found.entries, 'entry', 'entries')}.")
        say(f"Newest hash: {found.newest_hash}")
        if found.matched:
            say(f"The given hash is that of entry {found.matched}, so nothing up to it has changed.")
    if found.fault:
        raise typer.Exit(1)
