"""Showing a long computation on standard error, and stopping it."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer

from npi.cli.output import tell

INTERRUPTED = 130
_QUIET_SECONDS, _REDRAW_SECONDS, _LOG_SECONDS = 1.0, 0.1, 10.0


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Quick work shows nothing. A terminal gets one redrawn line, and a log a line every ten seconds."""
    terminal, due, drawn = sys.stderr.isatty(), time.monotonic() + _QUIET_SECONDS, ""

    def show(done: int, total: int) -> None:
        nonlocal due, drawn
        if time.monotonic() >= due:
            due = time.monotonic() + (_REDRAW_SECONDS if terminal else _LOG_SECONDS)
            drawn = f"{label}: {done / max(total, 1):4.0%}"
            print(drawn, end="\r" if terminal else "\n", file=sys.stderr, flush=True)

    try:
        try:
            yield show
        finally:
            if terminal and drawn:
                print(" " * len(drawn), end="\r", file=sys.stderr, flush=True)
    except KeyboardInterrupt:
        tell("Stopped before it finished.")
        raise typer.Exit(INTERRUPTED) from None
