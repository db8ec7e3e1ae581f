"""Jobs from sacct, and the state of each node from sinfo.

The commands run with no shell, none of npi's secrets, and limits on time and output.
"""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from pydantic import BaseModel

from npi.connectors.allowlist import allowed_command
from npi.connectors.pull import Delivery, Pull, bounded_list, failure, key_of
from npi.formats.evidence import Format, read_results
from npi.formats.evidence.feed import Item
from npi.formats.evidence.slurm import nodes, sacct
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

TIMEOUT_SECONDS = 300.0
MAX_OUTPUT_BYTES = 128 * 2**20
_MAX_COMPLAINT_CHARACTERS = 500
_INHERITED = (
    *("PATH", "HOME", "USER", "LOGNAME", "LD_LIBRARY_PATH", "SSH_AUTH_SOCK"),
    *("SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS", "SLURM_JWT"),
)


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
    items = _ask(source, pull, nodes.SINFO, *_SINFO)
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


class Output(NamedTuple):
    data: bytes
    complaint: str


def run_command(name: str, arguments: Sequence[str]) -> Output:
    """Times go in and come out in UTC."""
    with _started(name, arguments) as process:
        try:
            output = _finish(name, process)
        except (TimeoutError, subprocess.TimeoutExpired):
            message = f"{name} did not finish in {TIMEOUT_SECONDS:g} s"
            raise failure("unreachable", message, "Check that Slurm answers.") from None
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)  # a wrapper's children too
    if process.returncode:
        message = f"{name} ended with status {process.returncode}: {output.complaint or 'it gave no cause'}"
        raise failure("command-failed", message, "Check that it works for the user who runs npi.")
    return output


def _started(name: str, arguments: Sequence[str]) -> subprocess.Popen[bytes]:
    inherited = {variable: os.environ[variable] for variable in _INHERITED if variable in os.environ}
    try:
        return subprocess.Popen(
            [allowed_command(name), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=inherited | {"TZ": "UTC"},
            start_new_session=True,
        )
    except OSError as error:
        message = f"{name} cannot be started: {error.strerror}"
        raise failure("command-failed", message, "The operator should check its path.") from None


def _finish(name: str, process: subprocess.Popen[bytes]) -> Output:
    """`communicate` has no limit on size."""
    assert process.stdout and process.stderr
    data, complaint, deadline = bytearray(), bytearray(), time.monotonic() + TIMEOUT_SECONDS
    with selectors.DefaultSelector() as pipes:
        pipes.register(process.stdout, selectors.EVENT_READ, data)
        pipes.register(process.stderr, selectors.EVENT_READ, complaint)
        while pipes.get_map():
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            for pipe, _ in pipes.select(left):
                if piece := os.read(pipe.fd, 2**16):
                    pipe.data.extend(piece)
                else:
                    pipes.unregister(pipe.fileobj)
            if len(data) + len(complaint) > MAX_OUTPUT_BYTES:
                message = f"{name} printed over {MAX_OUTPUT_BYTES >> 20} MB"
                raise failure("too-large", message, "Give each partition its own source.")
    process.wait(deadline - time.monotonic())
    words = complaint[-_MAX_COMPLAINT_CHARACTERS:].decode(errors="replace").split()
    return Output(bytes(data), " ".join(words))
