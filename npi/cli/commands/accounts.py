"""`npi user` and `npi token`."""

from typing import TYPE_CHECKING, Annotated

import typer

from npi.cli.options import DEFAULT_PORT, SITE_PANEL, Json, OptionalAs, operator
from npi.cli.output import print_json, print_table, say, tell

if TYPE_CHECKING:
    from npi.services.auth.accounts import Person


commands = typer.Typer()
users = typer.Typer(help="Invite, list and disable people.", no_args_is_help=True)
commands.add_typer(users, name="user", rich_help_panel=SITE_PANEL)

Name = Annotated[str, typer.Argument(metavar="USER", help="The person, as program files name them.")]

tokens = typer.Typer(help="Make, list and revoke tokens for the API.", no_args_is_help=True)
commands.add_typer(tokens, name="token", rich_help_panel=SITE_PANEL)

Scopes = Annotated[
    list[str],
    typer.Option("--scope", metavar="SCOPE", help="read, plan or decide (repeat it), or evidence alone."),
]
OneProgram = Annotated[str | None, typer.Option(metavar="PROGRAM", help="Confine it to this program.")]
Label = Annotated[str, typer.Option(metavar="TEXT", help="What it is for.")]
Days = Annotated[int | None, typer.Option(metavar="N", help="How long it lasts; a year unless given.")]


@users.command()
def invite(name: Name) -> None:
    """Print a one-time link with which a person joins, or resets their password."""
    from npi.config import Settings
    from npi.services.auth import invitations

    site = Settings().public_url
    link = invitations.invite(operator(), name)
    tell(f"Send this only to {link.name}. It works once, until {link.expires:%Y-%m-%d %H:%M} UTC.")
    if site is None:
        tell(f"NPI_PUBLIC_URL is not set, so the link assumes port {DEFAULT_PORT} of this host.")
    say((site or f"http://127.0.0.1:{DEFAULT_PORT}") + link.path)


@users.command("list")
def list_users(json: Json = False) -> None:
    """List everyone who has an account or a role."""
    from npi.reports.schemas.ledger import PersonJson
    from npi.services.auth.accounts import list_people

    people = list_people(operator())
    if json:
        print_json(PersonJson.each(people))
    else:
        print_table("People", ("Name", "Sign-in", "Roles"), [(p.name, p.sign_in, _roles(p)) for p in people])


@users.command()
def disable(name: Name) -> None:
    """End a person's sessions and stop their tokens. Their decisions stand."""
    from npi.services.auth.accounts import set_disabled

    set_disabled(operator(), name, True)
    say(f"{name} is disabled.")


@users.command()
def enable(name: Name) -> None:
    """Let a disabled person back in."""
    from npi.services.auth.accounts import set_disabled

    set_disabled(operator(), name, False)
    say(f"{name} is enabled.")


@users.command()
def admin(
    name: Name, remove: Annotated[bool, typer.Option("--remove", help="Take it away.")] = False
) -> None:
    """Make an account an administrator."""
    from npi.services.auth.accounts import set_administrator

    set_administrator(operator(), name, not remove)
    say(f"{name} is {'not ' if remove else ''}an administrator.")


@users.command()
def history() -> None:
    """List the latest changes to accounts and tokens, newest first."""
    from npi.services.auth.accounts import account_history

    rows = [(f"{e.time:%Y-%m-%d %H:%M}", e.actor, e.via, e.text) for e in account_history(operator())]
    print_table("Accounts and tokens", ("When (UTC)", "Who", "Through", "What"), rows)


def _roles(person: "Person") -> str:
    held = [f"{role.title} in {role.program}" for role in person.roles]
    return "; ".join(["administrator", *held] if person.administrator else held)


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
