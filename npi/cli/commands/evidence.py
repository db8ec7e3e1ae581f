"""`npi evidence`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from npi.cli.inputs import evidence as given
from npi.cli.options import EVIDENCE_PANEL, AsOf, Encoding, Json, OptionalAs, ProgramId, operator
from npi.cli.output import print_json, print_table, say, tell
from npi.model.diagnostics import InputError, NotFound
from npi.model.formatting import format_number

if TYPE_CHECKING:
    from npi.model.evidence.results import Result


evidence = typer.Typer(help="Read, add and look into results.", no_args_is_help=True)
commands = typer.Typer()
commands.add_typer(evidence, name="evidence", rich_help_panel=EVIDENCE_PANEL)

Strict = Annotated[bool, typer.Option("--strict", help="Refuse a file that has a bad record.")]
Limit = Annotated[int, typer.Option("--limit", min=1, max=1_000_000, metavar="N", help="Show the newest N.")]
_HEADERS = ("Time", "Check or metric", "Status", "Value", "Node", "Device")
_MAX_ROWS = 200


@evidence.command()
def parse(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file of results.")],
    json: Json = False,
    strict: Strict = False,
    encoding: Encoding = None,
    time: given.Time = None,
    node: given.Node = None,
    build: given.Build = None,
    workload: given.Workload = None,
    group: given.ForGroup = None,
    run_by: given.RunBy = None,
    stack: given.Stack = None,
    gpus: given.Gpus = None,
    metric: given.Metric = None,
) -> None:
    """Show the results in a file, and store nothing."""
    from npi.formats.input_file import InputFile
    from npi.reports.schemas.evidence import ResultJson
    from npi.services.evidence.ingest import parse_evidence

    supplied = given.supplied(time, node, build, workload, group, run_by, stack, gpus, metric)
    parsed = parse_evidence(
        InputFile.of_path(file, encoding), supplied, strict=strict, most=None if json else _MAX_ROWS
    )
    tell(*parsed.diagnostics)
    if json:
        print_json(ResultJson.each(parsed.results))
        return
    if reader := parsed.format.file:
        rows = (
            (str(each.line), each.by, each.text, ", ".join(f"{k}={v}" for k, v in each.fields.items()))
            for each in parsed.matches
        )
        say(f"The reader is {reader}.")
        print_table("What it matched", ("Line", "By", "Text", "Gives"), rows)
        if len(parsed.matches) == _MAX_ROWS:
            say(f"These are its first {_MAX_ROWS} matches.")
    say(f"Read as: {parsed.format.name}.")
    print_table(str(file), _HEADERS, map(_cells, parsed.results))
    if parsed.total > len(parsed.results):
        say(f"These are the first {len(parsed.results)} of {parsed.total:,} results. --json gives all.")


@evidence.command()
def add(
    program: ProgramId,
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help="Files of results.")],
    user: OptionalAs = None,
    strict: Strict = False,
    encoding: Encoding = None,
    time: given.Time = None,
    node: given.Node = None,
    build: given.Build = None,
    workload: given.Workload = None,
    group: given.ForGroup = None,
    run_by: given.RunBy = None,
    stack: given.Stack = None,
    gpus: given.Gpus = None,
    metric: given.Metric = None,
) -> None:
    """Add results, in any format that npi reads. Each file is one batch, stored whole or not at all."""
    from npi.services.evidence.ingest import add_evidence

    supplied = given.supplied(time, node, build, workload, group, run_by, stack, gpus, metric)
    context, refused = operator(user), False
    for file in files:
        try:
            with given.with_progress(file, encoding) as (source, progress):
                outcome = add_evidence(context, program, source, supplied, strict=strict, progress=progress)
        except NotFound:
            raise
        except InputError as error:
            tell(error, f"{file}: nothing was added.")
            refused = True
        else:
            tell(*outcome.diagnostics)
            say(f"{file}: {outcome}.")
    raise typer.Exit(2 if refused else 0)


@evidence.command()
def batches(program: ProgramId, limit: Limit = 100, json: Json = False) -> None:
    """List the deliveries of results, newest first."""
    from npi.reports.schemas.evidence import BatchJson
    from npi.services.evidence import overview

    listed = overview.batches(operator(), program, limit)
    found = [BatchJson.of(each.batch, withdrawn=each.withdrawn) for each in listed]
    if json:
        print_json(found)
        return
    headers = ("Number", "Time", "By", "Origin", "Added", "Duplicates", "Rejected", "Withdrawn")
    rows = []
    for b in found:
        time, withdrawn = f"{b.time:%Y-%m-%d %H:%M %Z}", "yes" if b.withdrawn else ""
        rows.append((b.number, time, b.by, b.origin, b.added, b.duplicates, b.rejected, withdrawn))
    print_table("Batches", headers, rows)


@evidence.command()
def names(program: ProgramId, json: Json = False) -> None:
    """List the checks and metrics that have results, and the criteria that read them."""
    from npi.reports.schemas.evidence import NameJson
    from npi.services.evidence import overview

    found = overview.names(operator(), program)
    if json:
        print_json(NameJson.each(found))
    else:
        rows = ((*each.subject, ", ".join(each.criteria)) for each in found)
        print_table("Checks and metrics", ("Kind", "Name", "Read by"), rows)


@evidence.command()
def records(
    program: ProgramId,
    criterion: Annotated[str | None, typer.Argument(metavar="CRITERION", help="A criterion's id.")] = None,
    node: Annotated[str | None, typer.Option(metavar="HOST", help="Only this node's.")] = None,
    limit: Limit = 100,
    as_of: AsOf = None,
    json: Json = False,
) -> None:
    """List the raw records behind a criterion, or those of a node, newest first."""
    from npi.reports.schemas.evidence import RecordJson
    from npi.services.evidence import raw

    if criterion:
        found = raw.criterion_records(operator(), program, criterion, node, limit, as_of)
    elif node:
        found = raw.node_records(operator(), program, node, limit, as_of)
    else:
        raise typer.BadParameter("Name a criterion, or a node with --node.")
    if json:
        print_json([RecordJson.of(r.result, batch=r.batch, left_out=r.left_out) for r in found])
    else:
        rows = ((*_cells(r.result), r.batch, r.result.origin, r.left_out) for r in found)
        print_table(criterion or node or "", (*_HEADERS, "Batch", "From", "Left out"), rows)


def _cells(result: "Result") -> Sequence[object]:
    time = result.time.isoformat(" ", "seconds") if result.time else None
    value = None if result.value is None else f"{format_number(result.value)} {result.unit or ''}"
    return time, result.check or result.metric, result.status, value, result.node, result.device
