"""The arguments and options that many commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from npi.services.state.context import Context

PLAN_PANEL = "Plans"
EVIDENCE_PANEL = "Evidence"
GATE_PANEL = "Gates and sign-off"
REVIEW_PANEL = "Status and reviews"
SHORTEN_PANEL = "Shortening time to production"
SITE_PANEL = "Running a site"

DEFAULT_PORT = 8501


@contextmanager
def parsing(option: str | None = None) -> Iterator[None]:
    """Reports a ValueError as a bad value of that option. Within an option's `parser`, Typer names it."""
    try:
        yield
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint=option) from None


def moment(text: str) -> date:
    from npi.model.dates import parse_moment

    with parsing():
        return parse_moment(text)


File = Annotated[Path, typer.Argument(metavar="FILE", help="A program file, or a plan from another tool.")]
ProgramId = Annotated[str, typer.Argument(metavar="PROGRAM", help="A stored program's id.")]
PhaseId = Annotated[str, typer.Argument(metavar="PHASE", help="A phase's id, such as dvt.")]
DateOrder = Annotated[
    Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="Settles dates such as 03/04/2027.")
]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The file's text encoding, such as cp1252, if it is misread."),
]
Json = Annotated[bool, typer.Option("--json", help="Print only JSON.")]
AsOf = Annotated[date | None, typer.Option(parser=moment, metavar="DATE", help="Judge at this date or time.")]
Start = Annotated[date | None, typer.Option(parser=moment, metavar="DATE", help="For a plan with no start.")]
As = Annotated[str, typer.Option("--as", metavar="USER", help="The person acting, who must hold the role.")]
OptionalAs = Annotated[str | None, typer.Option("--as", metavar="USER", help="The person acting.")]
Group = Annotated[str, typer.Option(metavar="GROUP", help="The product group's id.")]
Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why. It goes into the ledger.")]
Port = Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")]


def operator(user: str | None = None) -> "Context":
    """Whoever can open the database is its operator."""
    from npi.config import Settings
    from npi.services.auth.accounts import operator_context
    from npi.store.database import Store

    return operator_context(Store(Settings().database_url), user)
