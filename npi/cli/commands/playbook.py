"""`npi playbook`."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

from npi.cli.inputs.goal import FileOrProgram, Top, names_a_file
from npi.cli.inputs.plan import NO_OPTIONS, FileOptions, read_path, with_file_options
from npi.cli.options import SHORTEN_PANEL, AsOf, Json, operator
from npi.cli.output import print_json, print_table, say, say_if_sample
from npi.model.formatting import format_date, format_days

if TYPE_CHECKING:
    from npi.readiness.playbook.findings import Audit
    from npi.services.reviews.playbook import Playbook


commands = typer.Typer()


@commands.command(rich_help_panel=SHORTEN_PANEL)
@with_file_options
def playbook(
    subject: FileOrProgram,
    top: Top = 10,
    as_of: AsOf = None,
    reading: FileOptions = NO_OPTIONS,
    json: Json = False,
) -> None:
    """Audit a program against the playbook: a clean PVT, left-shift, tape-outs, groups and builds."""
    from npi.reports.schemas.shortening import PlaybookJson
    from npi.services.reviews import playbook as service

    if names_a_file(subject):
        found = service.file_playbook(read_path(Path(subject), reading), as_of)
    else:
        found = service.playbook(operator(), subject, as_of)
    if json:
        print_json(PlaybookJson.of(found))
        return
    say_if_sample(found.program)
    say(found.program.title)
    for audit in found.audits:
        _print_audit(audit, top)
    if found.arrivals:
        say()
        _print_arrivals(found)


def _print_audit(audit: "Audit", top: int) -> None:
    from npi.reports.text.status import AUDIT_WORDS

    say(f"\n{AUDIT_WORDS[audit.state]}: {audit.title}\n  {audit.summary}")
    for finding in audit.findings[:top]:
        stake = f" ({format_days(finding.days, 'working')})" if finding.days else ""
        say(f"  - {finding.text}{stake}")
    if len(audit.findings) > top:
        say(f"  - and {len(audit.findings) - top:,} more")
    if audit.remedy:
        say(f"  {audit.remedy}")


def _print_arrivals(found: "Playbook") -> None:
    from npi.model.program.builds import build_text

    rows = []
    for each in found.arrivals:
        arrived = each.arrived.astimezone(found.program.zone)
        hours = "none" if each.hours is None else f"{each.hours:,.1f}"
        rows.append((build_text(each.build), f"{format_date(arrived)} {arrived:%H:%M}", hours))
    print_table("Builds", ("Build", "Arrived", "Hours to a workload result"), rows)
