"""Jobs from sacct, and the state of each node from sinfo."""

import getpass
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from pydantic import BaseModel

from npi.connectors.allowlist import allowed_command
from npi.connectors.commands import Output, run_command
from npi.connectors.pull import Delivery, Pull, bounded_list, failure, key_of
from npi.formats.evidence import Format, read_results
from npi.formats.evidence.feed import Item
from npi.formats.evidence.slurm import nodes, sacct
from npi.formats.input_file import InputFile
from npi.model.diagnostics import Diagnostic, InputError
from npi.model.evidence.hostlist import expand_hosts, fold_hosts
from npi.model.evidence.results import Result
from npi.model.evidence.vocabulary import SLURM_NODE, STEP_FAILED
from npi.model.program.sources import SacctSource, SinfoSource, SlurmSource

LATE_RECORDS = timedelta(hours=1)
"""How long after its end a job may reach Slurm's database."""
UNLISTED_FOR = timedelta(days=30)
"""How long a node that sinfo no longer lists is reported as down."""
_WINDOW = timedelta(days=1)
_JOBS_AT_ONCE = 1000
_JOB_COLUMNS = "JobIDRaw,State,ExitCode,DerivedExitCode,Start,End,ElapsedRaw,NodeList,AllocTRES"
_JOB_COLUMNS += ",User,Account,Partition,JobName"
_SACCT = ("--allusers", "--duplicates", "--parsable2", f"--format={_JOB_COLUMNS}")
_SUPPLIED = ("build", "workload", "group", "run_by", "stack", "gpus")
_SINFO = ("--Node", "--format=%R|%N|%T|%G|%E")


class _JobsCursor(BaseModel):
    settled: datetime
    """Jobs that ended before this are all stored, but for late records."""
    synced: datetime
    seen: dict[str, datetime] | None = None
    """By partition, when sacct last showed a job that `PrivateData` would hide. None in older cursors."""


class _NodesCursor(BaseModel):
    listed: str = ""
    unlisted_since: dict[str, datetime] = {}


def fetch_jobs(source: SacctSource, pull: Pull) -> Iterator[Delivery]:
    allowed_command("sacct")
    key, now = key_of("sacct", source.partition), pull.now.astimezone(UTC)
    if key in pull.cursors:
        cursor = _JobsCursor.model_validate_json(pull.cursors[key])
    else:  # saves the starting point, in case the first query fails
        cursor = _JobsCursor(settled=now - source.backfill + LATE_RECORDS, synced=now, seen={})
        yield Delivery(cursors={key: cursor.model_dump_json()})
    partitions = (source.partition or "").split(",")
    seen = dict.fromkeys(partitions, cursor.synced) if cursor.seen is None else cursor.seen
    # Slurm's database catches up only after an outage, so the next sync covers this one's time again.
    settled = max(cursor.synced, now - _WINDOW)
    start = min(cursor.settled, now) - LATE_RECORDS
    while start < now:
        end = min(start + _WINDOW, now)
        items = _jobs_between(source, pull, start, end)
        seen |= dict.fromkeys(_with_others_jobs(items).intersection(partitions), end)
        moved = _JobsCursor(settled=min(end, settled), synced=now if end == now else cursor.synced, seen=seen)
        yield Delivery(items, {key: moved.model_dump_json()})
        start = end
    if silent := [name for name in partitions if name not in seen or now - seen[name] > source.backfill]:
        yield Delivery([_no_jobs(silent)])


def _jobs_between(source: SacctSource, pull: Pull, start: datetime, end: datetime) -> list[Item]:
    """Steps can far outnumber jobs, so it asks only for those of the jobs that seem to have a failed one."""

    def ask(*arguments: str) -> list[Item]:
        return _read(source, pull, sacct.FORMAT, run_command("sacct", [*_SACCT, *arguments]))

    window = f"--starttime={start:%Y-%m-%dT%H:%M:%S}", f"--endtime={end:%Y-%m-%dT%H:%M:%S}"
    items = ask("--allocations", *window, *([f"--partition={source.partition}"] if source.partition else []))
    doubted = {
        (item.job, item.time): place
        for place, item in enumerate(items)
        if isinstance(item, Result) and item.labels["state"] == STEP_FAILED
    }
    ids = sorted({str(job) for job, _ in doubted})
    for first in range(0, len(ids), _JOBS_AT_ONCE):
        for job in _results(ask(f"--jobs={','.join(ids[first : first + _JOBS_AT_ONCE])}")):
            # A short attempt may end in the same second as the one before it.
            if (job.job, job.time) in doubted and job.labels["state"] in ("COMPLETED", STEP_FAILED):
                items[doubted[job.job, job.time]] = job
    return items


def _with_others_jobs(items: Iterable[Item]) -> set[str]:
    """The partitions, and "" for any. Root sees all jobs, and another user may see only their own."""
    own = ""
    with suppress(KeyError, OSError):  # a container's user may have no name
        own = getpass.getuser() if os.geteuid() else ""
    found = {job.labels.get("partition", "") for job in _results(items) if job.run_by != own}
    return {name for listed in found for name in ("", *listed.split(","))}


def _no_jobs(partitions: Sequence[str]) -> Diagnostic:
    """sacct says nothing of a partition that does not exist, or of jobs that it hides."""
    where = f" in {', '.join(partitions)}" if any(partitions) else ""
    remedy = "Check the partition's name, and that" if where else "Check that"
    remedy += " PrivateData in slurmdbd.conf does not hide jobs from the user who runs npi."
    return Diagnostic(
        "no-jobs", f"sacct shows no recent job of other users{where}", remedy, severity="warning"
    )


def fetch_nodes(source: SinfoSource, pull: Pull) -> Iterator[Delivery]:
    key = key_of("sinfo", source.partition)
    items = _listing(source, pull)
    listed = _hosts(items)
    before = _NodesCursor.model_validate_json(pull.cursors.get(key, "{}"))
    known = dict.fromkeys(expand_hosts(before.listed), pull.now) | before.unlisted_since
    unlisted = _unlisted(source, pull, {node: since for node, since in known.items() if node not in listed})
    # Unlike a saved table, a live answer is new even when it reads the same.
    live = [item._replace(time=pull.now, job=None) if isinstance(item, Result) else item for item in items]
    message = f"sinfo no longer lists it in {source.partition or 'any partition'}"
    down = Result(pull.now, SLURM_NODE, "fail", message=message, labels={"state": "unlisted"}, origin="sinfo")
    down = down._replace(**{name: getattr(pull.supplied(source), name) for name in _SUPPLIED})
    live += [down._replace(node=node) for node in sorted(unlisted)]
    after = _NodesCursor(listed=fold_hosts(listed), unlisted_since=unlisted)
    empty = (
        [] if listed else [Diagnostic("no-results", "sinfo lists no nodes", "Check the partition's name.")]
    )
    yield Delivery(live, {} if after == before else {key: after.model_dump_json()}, failures=empty)


def _listing(source: SinfoSource, pull: Pull) -> list[Item]:
    # sinfo refuses both options together. Naming a partition shows it even if it is hidden.
    output = run_command(
        "sinfo", [*_SINFO, f"--partition={source.partition}" if source.partition else "--all"]
    )
    items = _read(source, pull, nodes.SINFO, output)
    shown = {line.partition(b"|")[0] for line in output.data.splitlines()}
    empty = [name for name in (source.partition or "").split(",") if name and name.encode() not in shown]
    if empty and _hosts(items):
        message = f"sinfo lists no nodes in {', '.join(empty)}"
        items.append(Diagnostic("no-nodes", message, "Check the partition's name.", severity="warning"))
    return items


def _unlisted(source: SinfoSource, pull: Pull, gone: Mapping[str, datetime]) -> dict[str, datetime]:
    """A node that has moved to the partition of another source is left to that source."""
    left = {node for node, since in gone.items() if pull.now - since <= UNLISTED_FOR}
    for other in pull.program.sources:
        if left and isinstance(other, SinfoSource) and other.partition != source.partition:
            with suppress(InputError):  # its own sync reports that
                left -= _hosts(_listing(other, pull))
    return {node: gone[node] for node in left}


def _read(source: SlurmSource, pull: Pull, form: Format, output: Output) -> list[Item]:
    table = InputFile.of_bytes(form.name, output.data)
    readable = form.recognises(table)
    items = bounded_list(read_results(table, pull.supplied(source), UTC, form)) if readable else []
    # Slurm can report that its database is down, print a bare header and still exit with 0.
    if not readable or (not items and "error:" in output.complaint):
        message = f"{form.name} gave no table: {output.complaint or 'its output has no header'}"
        raise failure("command-failed", message, "Check that it works for the user who runs npi.")
    if output.complaint:
        items.append(Diagnostic("complaint", output.complaint, severity="warning"))
    return items


def _results(items: Iterable[Item]) -> Iterator[Result]:
    return (item for item in items if isinstance(item, Result))


def _hosts(items: Iterable[Item]) -> set[str]:
    return {result.node for result in _results(items) if result.node}
