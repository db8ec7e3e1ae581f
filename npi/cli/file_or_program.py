"""The argument of commands that take either a file or a stored program."""

from pathlib import Path
from typing import Annotated

import typer

FileOrProgram = Annotated[
    str, typer.Argument(metavar="FILE|PROGRAM", help="A plan or program file, or a stored program's id.")
]

_LONGEST_FILE_NAME = 255
_FILE_SUFFIXES = {".yaml", ".yml", ".json", ".xml", ".csv", ".tsv", ".txt", ".xlsx", ".mpp", ".xer", ".sm"}


def names_a_file(argument: str) -> bool:
    """A misspelt path should be reported as a missing file, not as a missing program."""
    path = Path(argument)
    like_a_path = path.name != argument or path.suffix.lower() in _FILE_SUFFIXES
    return like_a_path or len(argument.encode(errors="replace")) > _LONGEST_FILE_NAME or path.is_file()
