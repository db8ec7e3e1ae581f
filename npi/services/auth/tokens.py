"""Tokens for the API. A token acts as the person who made it, within its scopes."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, get_args

from sqlmodel import Session

from npi.model.diagnostics import Diagnostic, InputError, NotFound, suggest
from npi.services.auth.account_store import AccountStore, one_line, write_accounts
from npi.services.auth.permissions import Forbidden, require_reporter
from npi.services.auth.roles import roles_by_name, spellings
from npi.services.auth.sessions import person_of
from npi.services.state.access import supplied_programs
from npi.services.state.context import Caller, Context, Scope
from npi.services.state.transaction import read_program, visible_programs
from npi.store import identity as stored
from npi.store.tables.identity import AccountRow, TokenRow

SCOPES: tuple[Scope, ...] = get_args(Scope)
DEFAULT_TOKEN_DAYS = 365
MAX_TOKEN_DAYS = 3650

TokenState = Literal["active", "expired", "revoked"]


@dataclass(frozen=True)
class Token:
    id: str
    owner: str | None
    label: str
    scopes: tuple[Scope, ...]
    program: str | None
    created: datetime
    expires: datetime
    state: TokenState


@dataclass(frozen=True)
class NewToken:
    token: Token
    secret: str
    """Shown once; the store keeps only its digest."""


def create_token(
    context: Context,
    scopes: Iterable[str],
    program_id: str | None = None,
    label: str = "",
    days: int = DEFAULT_TOKEN_DAYS,
) -> NewToken:
    """Always the caller's own: nobody makes a token for another person."""
    granted = _checked_scopes(scopes, program_id)
    if not 1 <= days <= MAX_TOKEN_DAYS:
        raise _bad(f"A token cannot last {days} days", f"Give 1 to {MAX_TOKEN_DAYS}.")
    owner = _owner(context.caller, granted)
    if program_id is not None and ("evidence" in granted or program_id not in supplied_programs(context)):
        with read_program(context, program_id) as tx:
            if "evidence" in granted:
                require_reporter(context.caller, tx.program)
    token_id = secrets.token_hex(4)
    secret = f"npi_{token_id}_{secrets.token_hex()}"
    with write_accounts(context) as accounts:
        row = TokenRow(
            id=token_id,
            digest=stored.secret_digest(secret),
            account=None if owner is None else _account_name(context, accounts, owner),
            label=one_line(label, "label") if label.strip() else "",
            scopes=" ".join(granted),
            program_id=program_id,
            created=accounts.now,
            expires=accounts.now + timedelta(days=days),
        )
        accounts.session.add(row)
        accounts.log(f"made token {token_id} ({', '.join(granted)})")
        return NewToken(_token(row, accounts.now), secret)


def list_tokens(context: Context) -> list[Token]:
    """The caller's tokens, and the evidence tokens of their programs. An administrator sees all."""
    led = _programs_led(context)
    with context.store.reading() as session:
        return [_token(row, context.clock()) for row in _managed(context.caller, session, led)]


def revoke_token(context: Context, token_id: str) -> None:
    led = _programs_led(context)
    with write_accounts(context) as accounts:
        managed = {row.id: row for row in _managed(context.caller, accounts.session, led)}
        if token_id not in managed:
            raise NotFound("token", token_id, managed)
        _revoke(accounts, managed[token_id])


def revoke_personal_tokens(accounts: AccountStore, name: str) -> None:
    """Keeps evidence tokens, so that a password reset does not stop a cluster's uploads."""
    for row in stored.all_tokens(accounts.session):
        if row.account == name and row.scopes != "evidence":
            _revoke(accounts, row, by=name)


def token_caller(context: Context, secret: str) -> Caller | None:
    with context.store.reading() as session:
        row = stored.find_token(session, secret)
        if row is None or (token := _token(row, context.clock())).state != "active":
            return None
        account = session.get_one(AccountRow, row.account) if row.account else None
        if account and account.disabled:
            return None
        administrator = account is not None and account.administrator and "evidence" not in token.scopes
        scopes = frozenset(token.scopes)
        return Caller("api", token.owner, administrator=administrator, scopes=scopes, program=token.program)


def _checked_scopes(scopes: Iterable[str], program_id: str | None) -> tuple[Scope, ...]:
    asked = set(scopes)
    if unknown := asked.difference(SCOPES):
        raise _bad(f'There is no scope "{min(unknown)}"', suggest(min(unknown), SCOPES))
    if not asked:
        raise _bad("A token needs a scope", f"Use one of: {', '.join(SCOPES)}.")
    if "evidence" in asked and len(asked) > 1:
        raise _bad("An evidence token can do nothing else", "Make a second token for the other scopes.")
    if "evidence" in asked and program_id is None:
        raise _bad("An evidence token belongs to one program", "Name the program.")
    return tuple(scope for scope in SCOPES if scope in asked)


def _owner(caller: Caller, scopes: tuple[Scope, ...]) -> str | None:
    if not caller.operator or caller.name is not None:
        return person_of(caller)
    if scopes != ("evidence",):
        raise Forbidden("This token would act as a person. Name them with --as.")
    return None


def _account_name(context: Context, accounts: AccountStore, name: str) -> str:
    """The operator, or a persona in the demo, may have no account yet."""
    account = accounts.enabled_account(name, spellings(name, roles_by_name(context, accounts.session)))
    if account.name != name:
        raise _bad(f'The name "{name}" is taken, as "{account.name}"', "Write it that way.")
    return name


def _programs_led(context: Context) -> set[str]:
    if context.caller.operator:
        return set()
    name = person_of(context.caller)
    return {program.id for program in visible_programs(context) if name in program.tpms}


def _managed(caller: Caller, session: Session, led: set[str]) -> list[TokenRow]:
    return [
        row
        for row in stored.all_tokens(session)
        if caller.operator
        or caller.administrator
        or row.account == caller.name
        or (row.scopes == "evidence" and row.program_id in led)
    ]


def _revoke(accounts: AccountStore, row: TokenRow, by: str | None = None) -> None:
    if not row.revoked:
        row.revoked = True
        accounts.log(f"revoked token {row.id}", by)


def _token(row: TokenRow, now: datetime) -> Token:
    scopes = tuple(scope for scope in SCOPES if scope in row.scopes.split())
    state: TokenState = "revoked" if row.revoked else "active" if row.expires > now else "expired"
    return Token(row.id, row.account, row.label, scopes, row.program_id, row.created, row.expires, state)


def _bad(fault: str, remedy: str) -> InputError:
    return InputError(Diagnostic("bad-token", fault, remedy))
