"""Reading the FILE of a command."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from npi.cli.output import tell

if TYPE_CHECKING:
    from npi.formats.reading import Reading

Strict = Annotated[bool, typer.Option("--strict", help="Refuse a file with rows that cannot be used whole.")]


def read_path(path: Path, start: date | None = None, strict: bool = False) -> "Reading":
    from npi.formats.source import Source
    from npi.services.files import options_for, read_file

    reading = read_file(Source.of_path(path), options_for(path, start, strict))
    tell(*reading.diagnostics)
    return reading
