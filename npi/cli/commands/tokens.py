"""`npi token`."""

from typing import Annotated

import typer

from npi.cli.options import SITE_PANEL, Json, OptionalAs, operator
from npi.cli.output import print_json, print_table, say, tell

commands = typer.Typer()
tokens = typer.Typer(help="Make, list and revoke tokens for the API.", no_args_is_help=True)
commands.add_typer(tokens, name="token", rich_help_panel=SITE_PANEL)

Scopes = Annotated[
    list[str],
    typer.Option("--scope", metavar="SCOPE", help="read, plan or decide (repeat it), or evidence alone."),
]
OneProgram = Annotated[str | None, typer.Option(metavar="PROGRAM", help="Confine it to this program.")]
Label = Annotated[str, typer.Option(metavar="TEXT", help="What it is for.")]
Days = Annotated[int | None, typer.Option(metavar="N", help="How long it lasts; a year unless given.")]


@tokens.command()
def create(
    scopes: Scopes, user: OptionalAs = None, program: OneProgram = None, label: Label = "", days: Days = None
) -> None:
    """Print a new token. An evidence token needs --program; any other needs --as."""
    from npi.services.auth.tokens import DEFAULT_TOKEN_DAYS, create_token

    asked = [scope.strip() for given in scopes for scope in given.split(",")]
    new = create_token(operator(user), asked, program, label, DEFAULT_TOKEN_DAYS if days is None else days)
    tell(f"Token {new.token.id} lasts until {new.token.expires:%Y-%m-%d}. It is shown only this once.")
    say(new.secret)


@tokens.command("list")
def list_tokens(json: Json = False) -> None:
    """List every token, without its secret."""
    from npi.reports.schemas.ledger import TokenJson
    from npi.services.auth.tokens import list_tokens

    found = list_tokens(operator())
    if json:
        print_json(TokenJson.each(found))
    else:
        rows = [
            (t.id, t.owner, t.label, " ".join(t.scopes), t.program, t.expires.date(), t.state) for t in found
        ]
        print_table("Tokens", ("Id", "Acts as", "Label", "Scopes", "Program", "Expires", "State"), rows)


@tokens.command()
def revoke(token_id: Annotated[str, typer.Argument(metavar="ID", help="From `npi token list`.")]) -> None:
    """Stop a token for good."""
    from npi.services.auth.tokens import revoke_token

    revoke_token(operator(), token_id)
    say(f"Token {token_id} is revoked.")
