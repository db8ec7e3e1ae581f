"""Measuring, and printing figures beside their peer's and their target."""

import gc
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

# Linux carries a parent's peak memory over to its child, so a small process stands between the two.
_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time of several runs: other load on the machine can only add to it."""
    times = []
    for _ in range(repeats):
        gc.collect()
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def process_usage(command: Sequence[object], repeats: int = 3) -> Usage:
    """CPU time and peak memory of a whole process, from its fastest run. Its output is discarded."""
    launch = [sys.executable, "-c", _LAUNCHER, *map(str, command)]
    # An installed package has its bytecode. Here the first run writes it, even where that is turned off.
    env = os.environ | {"PYTHONPYCACHEPREFIX": _bytecode_folder().name, "PYTHONDONTWRITEBYTECODE": ""}
    env.pop("PYTHONUNBUFFERED", None)  # it would slow a peer that prints line by line
    runs = (subprocess.run(launch, stdout=subprocess.PIPE, check=True, env=env) for _ in range(repeats))
    return min(Usage(*map(float, run.stdout.split())) for run in runs)


@cache
def _bytecode_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="npi-bytecode-")


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms"


def against(ratio: float, *, at_least: float | None = None, at_most: float | None = None) -> str:
    """A ratio, and whether it meets its target if it has one."""
    if at_least is not None:
        return f"{ratio:,.1f}x (at least {at_least:g}x: {'met' if ratio >= at_least else 'MISSED'})"
    if at_most is not None:
        return f"{ratio:,.2f}x (at most {at_most:g}x: {'met' if ratio <= at_most else 'MISSED'})"
    return f"{ratio:,.1f}x"


def machine() -> str:
    return f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}; CPU time"


def print_markdown(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Each row appears as soon as it is measured."""
    print(f"\n## {title}\n\n| {' | '.join(headers)} |\n|{'---|' * len(headers)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
