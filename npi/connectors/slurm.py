"""Jobs from sacct, and the state of each node from sinfo."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from pydantic import BaseModel

from npi.connectors.allowlist import allowed_command
from npi.connectors.commands import run_command
from npi.connectors.pull import Delivery, Pull, bounded_list, failure, key_of
from npi.formats.evidence import Format, read_results
from npi.formats.evidence.feed import Item
from npi.formats.evidence.slurm import sacct, sinfo
from npi.formats.input_file import InputFile
from npi.model.diagnostics import Diagnostic
from npi.model.evidence.results import Result
from npi.model.program.sources import SacctSource, SinfoSource, SlurmSource

LATE_RECORDS = timedelta(hours=1)
"""How long after its end a job may reach Slurm's database."""
_WINDOW = timedelta(days=1)
_JOB_COLUMNS = "JobIDRaw,State,Start,End,ElapsedRaw,NodeList,AllocTRES,User,Account,Partition,JobName"
_SACCT = ("--allusers", "--allocations", "--duplicates", "--parsable2", f"--format={_JOB_COLUMNS}")
_SINFO = ("--all", "--Node", "--format=%N|%T|%G|%E")


class _Cursor(BaseModel):
    settled: datetime
    """Jobs that ended before this are all stored, but for late records."""
    synced: datetime


def fetch_jobs(source: SacctSource, pull: Pull) -> Iterator[Delivery]:
    allowed_command("sacct")
    key, now = key_of("sacct", source.partition), pull.now.astimezone(UTC)
    if key in pull.cursors:
        cursor = _Cursor.model_validate_json(pull.cursors[key])
    else:  # saves the starting point, in case the first query fails
        cursor = _Cursor(settled=now - source.backfill + LATE_RECORDS, synced=now)
        yield Delivery(cursors={key: cursor.model_dump_json()})
    # Slurm's database catches up only after an outage, so the next sync covers this one's time again.
    settled = max(cursor.synced, now - _WINDOW)
    start = min(cursor.settled, now) - LATE_RECORDS
    while start < now:
        end = min(start + _WINDOW, now)
        window = f"--starttime={start:%Y-%m-%dT%H:%M:%S}", f"--endtime={end:%Y-%m-%dT%H:%M:%S}"
        items = _ask(source, pull, sacct.FORMAT, *_SACCT, *window)
        moved = _Cursor(settled=min(end, settled), synced=now if end == now else cursor.synced)
        yield Delivery(items, {key: moved.model_dump_json()})
        start = end


def fetch_nodes(source: SinfoSource, pull: Pull) -> Iterator[Delivery]:
    items = _ask(source, pull, sinfo.FORMAT, *_SINFO)
    if not items:
        raise failure("no-results", "sinfo lists no nodes", "Check the partition's name.")
    # Unlike a saved table, a live answer is new even when it reads the same.
    live = [item._replace(time=pull.now, job=None) if isinstance(item, Result) else item for item in items]
    yield Delivery(live)


def _ask(source: SlurmSource, pull: Pull, form: Format, *arguments: str) -> list[Item]:
    command = form.name
    partition = [f"--partition={source.partition}"] if source.partition else []
    output = run_command(command, [*arguments, *partition])
    table = InputFile.of_bytes(command, output.data)
    readable = form.recognises(table)
    items = bounded_list(read_results(table, pull.supplied(source), UTC, form)) if readable else []
    # Slurm can report that its database is down, print a bare header and still exit with 0.
    if not readable or (not items and "error:" in output.complaint):
        message = f"{command} gave no table: {output.complaint or 'its output has no header'}"
        raise failure("command-failed", message, "Check that it works for the user who runs npi.")
    if output.complaint:
        items.append(Diagnostic("complaint", output.complaint, severity="warning"))
    return items
