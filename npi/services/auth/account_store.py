"""The site's accounts inside one transaction. Every change to an account goes through it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlmodel import Session

from npi.model.base import name_key
from npi.model.diagnostics import Diagnostic, InputError, NotFound, Refused
from npi.model.ledger.events import Actor
from npi.services.state.context import OPERATOR, Context
from npi.store.identity import add_account, add_event, all_accounts, find_account
from npi.store.locks import Lock, hold
from npi.store.tables.identity import AccountRow

MAX_NAME_LENGTH = 200


class AccountStore:
    def __init__(self, context: Context, session: Session) -> None:
        self.caller, self.session, self.now = context.caller, session, context.clock()

    def account(self, name: str) -> AccountRow:
        if account := find_account(self.session, name):
            return account
        raise NotFound("account", name, (each.name for each in all_accounts(self.session)))

    def enabled_account(self, name: str, spellings: Sequence[str]) -> AccountRow:
        """Made if there is none. `spellings` are the programs' own of that name, the best first."""
        account = find_account(self.session, name) or self.add(name, spellings)
        if account.disabled:
            raise Refused(f"The account {account.name} is disabled. Enable it first.")
        if name != account.name and name in spellings:
            raise Refused(
                f'A program names "{name}", but the account is "{account.name}", which lacks that role. '
                f'Write "{account.name}" in the program, and here.'
            )
        return account

    def add(self, name: str, spellings: Sequence[str] = ()) -> AccountRow:
        """Adds an account, spelled as the programs spell that name if any does."""
        name = one_line(spellings[0] if spellings else name, "name")
        if name_key(name) == OPERATOR or find_account(self.session, name):
            raise InputError(Diagnostic("bad-name", f'The name "{name}" is taken', "Choose another."))
        return add_account(self.session, name)

    def log(self, text: str, by: str | None = None) -> None:
        """`by` names a person who has only now proved who they are."""
        actor = Actor(name=by, via=self.caller.via) if by else self.caller.actor
        add_event(self.session, self.now, actor, text)


@contextmanager
def write_accounts(context: Context) -> Iterator[AccountStore]:
    with context.store.writing() as session:
        hold(session.connection(), Lock.ACCOUNTS)
        yield AccountStore(context, session)


def one_line(text: str, what: str) -> str:
    text = text.strip()
    if not (0 < len(text) <= MAX_NAME_LENGTH and text.isprintable()):
        remedy = f"Give 1 to {MAX_NAME_LENGTH} characters on one line, none of them invisible."
        raise InputError(Diagnostic("bad-name", f"That cannot be a {what}", remedy))
    return text
