"""`npi trend`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from npi.cli.options import SHORTEN_PANEL, AsOf, Json, ProgramId, operator
from npi.cli.output import print_json, print_table, say_if_sample
from npi.cli.progress import progress_bar

if TYPE_CHECKING:
    from npi.readiness.buffer.fever import TrendPoint

commands = typer.Typer()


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
    _print_trend(found, phases or [None])


def _print_trend(points: Sequence["TrendPoint"], phases: Sequence[str | None]) -> None:
    from npi.model.formatting import format_date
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
    print_table(supply_words(levelled=False), headers, rows)
