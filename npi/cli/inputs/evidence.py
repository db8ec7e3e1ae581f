"""The options that supply what an evidence file lacks, and the progress of reading one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Any

import typer

from npi.cli.options import moment, parsing

if TYPE_CHECKING:
    from npi.formats.evidence import Supplied
    from npi.formats.input_file import InputFile


_BYTES_WORTH_A_BAR = 2 * 2**20


def _lacking(metavar: str, help: str, **more: Any) -> Any:
    return typer.Option(metavar=metavar, help=help, rich_help_panel="For what the file does not say", **more)


Time = Annotated[date | None, _lacking("DATE", "When it ran. With no zone, the program's.", parser=moment)]
Node = Annotated[str | None, _lacking("HOSTS", "Where it ran: a host, or a host list.")]
Build = Annotated[str | None, _lacking("BUILD", "On which build, as in firmware=1.2,hardware=DVT1.")]
Workload = Annotated[str | None, _lacking("NAME", "The workload's name.")]
ForGroup = Annotated[str | None, _lacking("GROUP", "The product group whose run it is.")]
RunBy = Annotated[str | None, _lacking("USER", "Who ran it.")]
Stack = Annotated[str | None, _lacking("NAME", "The software stack that it ran on.")]
Gpus = Annotated[int | None, _lacking("N", "On how many GPUs.", min=1, max=1_000_000_000)]
Metric = Annotated[str | None, _lacking("NAME", "A name for the series of a Prometheus reply.")]


def supplied(when: date | None, node: str | None, *others: str | int | None) -> "Supplied":
    """Takes the options in the order of its fields."""
    from npi.formats.evidence import Supplied
    from npi.model.dates import datetime_of
    from npi.model.evidence.hostlist import expand_hosts

    with parsing("--node"):
        expand_hosts(node or "")
    given: list[Any] = [each.strip() or None if isinstance(each, str) else each for each in (node, *others)]
    return Supplied(datetime_of(when) if when else None, *given)


@contextmanager
def with_progress(
    path: Path, encoding: str | None
) -> Iterator[tuple["InputFile", Callable[[int], None] | None]]:
    """The file, and what to call with the number of results read. A large file gets a bar on stderr."""
    from npi.formats.input_file import InputFile

    size = 0
    with suppress(OSError):  # reading it reports that
        size = path.stat().st_size
    if size < _BYTES_WORTH_A_BAR:
        yield InputFile.of_path(path, encoding), None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    opened: list[IO[bytes]] = []

    def opener() -> IO[bytes]:
        opened.append(path.open("rb"))
        return opened[-1]

    columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True), refresh_per_second=2) as bar:
        task = bar.add_task("Reading", total=size)

        def advance(results: int) -> None:
            bar.update(task, description=f"{results:,} results")
            with suppress(ValueError):  # it is closed once the reader has it all
                bar.update(task, completed=opened[-1].tell())

        yield InputFile(str(path), opener, encoding), advance
        bar.update(task, completed=size)
