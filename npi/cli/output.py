"""Printing. Results go to standard output, and messages to standard error."""

import re
import sys
from collections.abc import Iterable, Sequence

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _inert(text: object) -> str:
    """Users' text must not drive the terminal."""
    return _CONTROL.sub("\ufffd", str(text))


def say(text: object = "") -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(_inert(text).encode(encoding, "replace").decode(encoding))


def tell(*messages: object) -> None:
    for message in messages:
        print(_inert(message), file=sys.stderr)


def print_json(value: object) -> None:
    import orjson

    sys.stdout.flush()
    sys.stdout.buffer.write(
        orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY)
    )
    sys.stdout.buffer.flush()


def print_table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(
        title=Text(_inert(title), "bold"), title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False
    )
    for header in headers:
        table.add_column(Text(_inert(header)), overflow="fold")
    for row in rows:
        table.add_row(*(Text("" if cell is None else _inert(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)
