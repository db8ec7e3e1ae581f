"""Signing in with a password, and signing out."""

import math
import secrets
from datetime import timedelta
from ipaddress import ip_network

from npi.config import Settings
from npi.model.base import name_key
from npi.model.diagnostics import Refused
from npi.services.auth.account_store import AccountStore, write_accounts
from npi.services.auth.passwords import hash_password, password_matches
from npi.services.auth.permissions import Forbidden
from npi.services.state.context import Caller, Context
from npi.store import identity as stored
from npi.store.tables.identity import AccountRow, AttemptRow, SessionRow

ATTEMPT_WINDOW = timedelta(minutes=15)
MAX_ATTEMPTS = 5
"""On one name from one address, so that a stranger who guesses cannot lock a signer out."""
MAX_ATTEMPTS_IN_ALL = 50
"""On one name from anywhere, or from one address on any name."""


class Throttled(Refused):
    def __init__(self, wait: timedelta) -> None:
        self.seconds = math.ceil(wait.total_seconds())
        super().__init__(f"Too many failed attempts. Try again in {math.ceil(self.seconds / 60)} min.")


def session_caller(context: Context, secret: str) -> Caller | None:
    with context.store.reading() as session:
        account = stored.account_of_session(session, secret, context.clock())
        if account is None or account.disabled:
            return None
        return Caller("dashboard", account.name, administrator=account.administrator)


def sign_in(context: Context, name: str, password: str, address: str) -> str:
    """The new session's secret."""
    checked = _checked_hash(context, name, password, address)
    with write_accounts(context) as accounts:
        return open_session(accounts, _still_proved(accounts, name, checked, address))


def change_password(context: Context, current: str, new: str, address: str) -> str:
    """Ends the caller's sessions, and gives the secret of a new one."""
    name = person_of(context.caller)
    with context.store.reading() as session:
        if (account := stored.find_account(session, name)) and account.subject:
            raise Refused("You use single sign-on, so you have no password here. Change it at your provider.")
    new_hash = hash_password(new)
    checked = _checked_hash(context, name, current, address)
    with write_accounts(context) as accounts:
        account = _still_proved(accounts, name, checked, address)
        account.password_hash = new_hash
        stored.remove_sessions(accounts.session, account.name)
        accounts.log("changed their password")
        return open_session(accounts, account)


def sign_out(context: Context, secret: str, everywhere: bool = False) -> None:
    with write_accounts(context) as accounts:
        if everywhere and (account := stored.account_of_session(accounts.session, secret, accounts.now)):
            stored.remove_sessions(accounts.session, account.name)
        stored.remove_session(accounts.session, secret)


def open_session(accounts: AccountStore, account: AccountRow) -> str:
    if account.disabled:
        raise Forbidden("This account is disabled. Ask an administrator.")
    stored.remove_expired_sessions(accounts.session, accounts.now)
    secret, expires = secrets.token_urlsafe(), accounts.now + timedelta(hours=Settings().session_hours)
    accounts.session.add(
        SessionRow(digest=stored.secret_digest(secret), account=account.name, expires=expires)
    )
    return secret


def person_of(caller: Caller) -> str:
    if caller.name is None or caller.scopes is not None:
        raise Forbidden("Only a person who has signed in may do this.")
    return caller.name


def forget_attempts(accounts: AccountStore, name: str, address: str | None = None) -> None:
    stored.remove_attempts(accounts.session, _name_digest(name), address and _network(address))


def _checked_hash(context: Context, name: str, password: str, address: str) -> str:
    """Counts the attempt first, so that parallel guesses count too, and hashes outside any transaction."""
    with write_accounts(context) as accounts:
        _count_attempt(accounts, _name_digest(name), _network(address))
        account = stored.find_account(accounts.session, name)
        expected = account.password_hash if account else None
    if not password_matches(password, expected) or expected is None:
        raise _wrong_password()
    return expected


def _still_proved(accounts: AccountStore, name: str, checked_hash: str, address: str) -> AccountRow:
    account = accounts.account(name)
    if account.password_hash != checked_hash:
        raise _wrong_password()
    forget_attempts(accounts, name, address)
    return account


def _count_attempt(accounts: AccountStore, name_digest: str, address: str) -> None:
    recent = stored.attempts_since(accounts.session, accounts.now - ATTEMPT_WINDOW)
    on_name = [each for each in recent if each.name_digest == name_digest]
    for attempts, limit in (
        ([each for each in on_name if each.address == address], MAX_ATTEMPTS),
        (on_name, MAX_ATTEMPTS_IN_ALL),
        ([each for each in recent if each.address == address], MAX_ATTEMPTS_IN_ALL),
    ):
        if len(attempts) >= limit:
            raise Throttled(min(each.time for each in attempts) + ATTEMPT_WINDOW - accounts.now)
    accounts.session.add(
        AttemptRow(id=secrets.token_hex(), name_digest=name_digest, address=address, time=accounts.now)
    )


def _name_digest(name: str) -> str:
    return stored.secret_digest(name_key(name))


def _network(address: str) -> str:
    """One IPv6 host has a whole /64 to choose its address from."""
    try:
        return str(ip_network(f"{address}/64", strict=False)) if "." not in address else address
    except ValueError:
        return address


def _wrong_password() -> Forbidden:
    return Forbidden("The name or the password is wrong.")
