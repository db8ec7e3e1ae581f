"""Printing. Results go to standard output, and messages and progress to standard error."""

import re
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from npi.model.program.program import Program


_MAX_WRAPPED_ROWS = 500  # rich takes about a millisecond a row
_PIPED_WIDTH = 200  # so that grep finds most rows on one line
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")

INTERRUPTED = 130
_QUIET_SECONDS, _REDRAW_SECONDS, _LOG_SECONDS = 1.0, 0.1, 10.0


def _printable(text: object) -> str:
    """Replaces control characters, so that users' text cannot send escape codes to the terminal."""
    return _CONTROL.sub("\ufffd", str(text))


def say(text: object = "") -> None:
    encoding = sys.stdout.encoding or "utf-8"
    _write(f"{_printable(text)}\n".encode(encoding, "replace"))


def say_if_sample(program: "Program") -> None:
    if program.sample:
        say("Sample: invented data.")


def tell(*messages: object) -> None:
    for message in messages:
        print(_printable(message), file=sys.stderr)


def print_json(value: object) -> None:
    from npi.reports.schemas.base import to_json

    _write(to_json(value) + b"\n")


def _write(data: bytes) -> None:
    """Flushes, so that a write error is raised here and a log keeps its order."""
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def print_table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [["" if cell is None else _printable(cell) for cell in row] for row in rows]
    (_print_wrapped if len(cells) <= _MAX_WRAPPED_ROWS else _print_plain)(title, headers, cells)


def print_top(title: str, headers: Sequence[str], rows: Sequence[Sequence[object]], total: int) -> None:
    """The first rows of a list of `total`, under a title that says so. Nothing if there are none."""
    if rows:
        print_table(title + (f" ({len(rows)} of {total:,})" if total > len(rows) else ""), headers, rows)


def _print_plain(title: str, headers: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    lines = [headers, *([" ".join(cell.split()) for cell in row] for row in rows)]
    widths = [min(60, max(map(len, column))) for column in zip(*lines, strict=True)]
    say("\n".join([title, *("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)]))


def _print_wrapped(title: str, headers: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(title=Text(_printable(title)), title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for header in headers:
        table.add_column(Text(_printable(header)), overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    console = Console(width=shutil.get_terminal_size((_PIPED_WIDTH, 0)).columns)
    lines = console.render_lines(table, pad=False)
    say("\n".join("".join(segment.text for segment in line).rstrip() for line in lines))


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
