"""Runs Slurm's commands with no shell, none of npi's secrets, and limits on time and output."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from npi.connectors.allowlist import allowed_command
from npi.connectors.pull import failure

TIMEOUT_SECONDS = 300.0
MAX_OUTPUT_BYTES = 128 * 2**20
_MAX_COMPLAINT_CHARACTERS = 500
_INHERITED = (
    *("PATH", "HOME", "USER", "LOGNAME", "LD_LIBRARY_PATH", "SSH_AUTH_SOCK"),
    *("SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS", "SLURM_JWT"),
)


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
