"""Listing and managing accounts, for administrators."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from npi.model.base import name_key
from npi.model.diagnostics import Diagnostic, InputError, Refused
from npi.services.auth.account_store import write_accounts
from npi.services.auth.permissions import require_administrator, require_operator
from npi.services.auth.roles import Role, roles_by_name
from npi.services.state.context import Caller, Context
from npi.store import identity as stored
from npi.store.database import Store
from npi.store.tables.identity import AccountRow

MAX_EVENTS_SHOWN = 1000

SignIn = Literal["password", "single sign-on", "invited", "not invited", "disabled"]


@dataclass(frozen=True)
class Person:
    name: str
    sign_in: SignIn
    administrator: bool
    roles: tuple[Role, ...]
    has_account: bool


@dataclass(frozen=True)
class AccountEvent:
    time: datetime
    actor: str
    via: str
    text: str


def operator_context(store: Store, name: str | None) -> Context:
    """The context of someone with direct database access, optionally acting as a named person."""
    if name is None:
        return Context(store, Caller("cli", operator=True))
    with store.reading() as session:
        account = stored.find_account(session, name)
        if account and account.disabled:
            raise Refused(f"The account {account.name} is disabled. `npi user enable` restores it.")
        # Under another spelling, an administrator could pass for a second person.
        administrator = account is not None and account.administrator and account.name == name
    return Context(store, Caller("cli", name, operator=True, administrator=administrator))


def list_people(context: Context) -> list[Person]:
    """Everyone who has an account, or whom a program names."""
    require_administrator(context.caller, "list people")
    with context.store.reading() as session:
        roles = roles_by_name(context, session)
        accounts = {account.name: account for account in stored.all_accounts(session)}
        invited = stored.invited_names(session, context.clock())
        return [
            Person(
                name,
                _sign_in(accounts.get(name), name in invited),
                name in accounts and accounts[name].administrator,
                tuple(roles.get(name, ())),
                name in accounts,
            )
            for name in sorted({*accounts, *roles}, key=lambda name: (name_key(name), name))
        ]


def set_disabled(context: Context, name: str, disabled: bool) -> None:
    """A disabled person's sessions and link end, and their tokens stop. Their decisions stand."""
    require_administrator(context.caller, "disable or enable an account")
    with write_accounts(context) as accounts:
        account = accounts.account(name)
        if account.administrator:
            require_operator(context.caller, "disable or enable an administrator")
        account.disabled = disabled
        if disabled:
            stored.remove_sessions(accounts.session, account.name)
            stored.remove_invitations(accounts.session, account.name)
        accounts.log(f"{'disabled' if disabled else 'enabled'} {account.name}")


def set_administrator(context: Context, name: str, administrator: bool) -> None:
    """Operator only: an administrator could otherwise appoint a second account to confirm their requests."""
    require_operator(context.caller, "appoint or remove an administrator")
    with write_accounts(context) as accounts:
        if administrator and stored.find_account(accounts.session, name) is None:
            remedy = "Check the name with `npi user list`, or make the account with `npi user invite`."
            raise InputError(Diagnostic("not-found", f'There is no account "{name}"', remedy))
        account = accounts.account(name)
        account.administrator = administrator
        accounts.log(f"made {account.name} {'an' if administrator else 'no longer an'} administrator")


def account_history(context: Context) -> list[AccountEvent]:
    """Newest first."""
    require_administrator(context.caller, "read the history of accounts")
    with context.store.reading() as session:
        rows = stored.latest_events(session, MAX_EVENTS_SHOWN)
        return [AccountEvent(row.time, row.actor, row.via, row.text) for row in rows]


def _sign_in(account: AccountRow | None, invited: bool) -> SignIn:
    if account and account.disabled:
        return "disabled"
    if account and account.joined:
        return "password" if account.password_hash else "single sign-on"
    return "invited" if invited else "not invited"
