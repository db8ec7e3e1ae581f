"""One-time links: to join, to reset a password, and to create the first administrator."""

import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlmodel import Session

from npi.model.diagnostics import Refused
from npi.services.auth.account_store import AccountStore, write_accounts
from npi.services.auth.passwords import hash_password
from npi.services.auth.permissions import Forbidden, require_administrator, require_operator
from npi.services.auth.roles import Role, roles_by_name, spellings
from npi.services.auth.sessions import forget_attempts, open_session
from npi.services.auth.tokens import revoke_personal_tokens
from npi.services.state.context import Context
from npi.store import identity as stored
from npi.store.tables.identity import AccountRow, InvitationRow

LINK_LIFETIME = timedelta(days=7)


class DeadLink(Refused):
    def __init__(self) -> None:
        super().__init__("This link has been used or replaced, or has expired. Ask for a new one.")


@dataclass(frozen=True)
class Link:
    name: str | None
    secret: str
    expires: datetime

    @property
    def path(self) -> str:
        return f"/account/invitation/{self.secret}"


def invite(context: Context, name: str) -> Link:
    """Replaces any earlier link. For someone who has joined, using it resets how they sign in."""
    require_administrator(context.caller, "invite people")
    with write_accounts(context) as accounts:
        roles = roles_by_name(context, accounts.session)
        account = accounts.enabled_account(name, spellings(name, roles))
        if not context.caller.operator:
            _refuse_if_guarded(account, roles)
        stored.remove_invitations(accounts.session, account.name)
        accounts.log(f"made a reset link for {account.name}" if account.joined else f"invited {account.name}")
        return _new_link(accounts, account.name)


def first_administrator_link(context: Context) -> Link | None:
    """None once there is an administrator."""
    require_operator(context.caller, "create the first administrator")
    with write_accounts(context) as accounts:
        return None if _has_administrator(accounts.session) else _new_link(accounts, None)


def invited_name(context: Context, secret: str) -> str | None:
    """None for the first administrator, who chooses a name."""
    with context.store.reading() as session:
        return _live(context, session, secret).account


def accept_invitation(context: Context, secret: str, password: str, name: str = "") -> str:
    """The new session's secret. Only the first administrator's `name` is read."""
    invited_name(context, secret)  # refuse a bad link before the slow hash
    password_hash = hash_password(password)
    with write_accounts(context) as accounts:
        account = claim_account(context, accounts, secret, name)
        account.password_hash = password_hash
        accounts.log("used their link to set a password", by=account.name)
        return open_session(accounts, account)


def claim_account(context: Context, accounts: AccountStore, secret: str, name: str) -> AccountRow:
    """Consumes the link, and ends the account's earlier ways of signing in."""
    invitation = _live(context, accounts.session, secret)
    if invitation.account is None:
        account = _first_administrator(context, accounts, name)
        stored.remove_invitations(accounts.session, account.name)
    else:
        account = accounts.account(invitation.account)
    stored.remove_invitations(accounts.session, invitation.account)
    stored.remove_sessions(accounts.session, account.name)
    forget_attempts(accounts, account.name)
    if account.joined:
        revoke_personal_tokens(accounts, account.name)
    account.password_hash = account.issuer = account.subject = None
    return account


def _first_administrator(context: Context, accounts: AccountStore, name: str) -> AccountRow:
    """An invitation or a token may have made their account already, and a program may spell their name."""
    account = stored.find_account(accounts.session, name)
    if account is None or account.joined or account.disabled:
        account = accounts.add(name, spellings(name, roles_by_name(context, accounts.session)))
    account.administrator = True
    return account


def _refuse_if_guarded(account: AccountRow, roles: dict[str, list[Role]]) -> None:
    if why := _why_guarded(account, roles):
        raise Forbidden(
            f"{account.name} is {why}. Whoever sees a link can use it, "
            "so theirs must come from the operator, who runs `npi user invite`."
        )


def _why_guarded(account: AccountRow, roles: dict[str, list[Role]]) -> str | None:
    """An administrator may send a signer's first invitation, but may not reset a signer's account."""
    if account.administrator:
        return "an administrator"
    held = (role for name in spellings(account.name, roles) for role in roles[name])
    for role in (role for role in held if role.signs):
        if stake := "has joined" if account.joined else role.stake:
            return f"a {role.title} in {role.program}, and {stake}"
    return None


def _live(context: Context, session: Session, secret: str) -> InvitationRow:
    invitation = stored.find_invitation(session, secret, context.clock())
    if invitation is None or (invitation.account is None and _has_administrator(session)):
        raise DeadLink
    if not invitation.from_operator:  # a role or a veto may have come since the link was made
        account = session.get_one(AccountRow, invitation.account)
        _refuse_if_guarded(account, roles_by_name(context, session))
    return invitation


def _has_administrator(session: Session) -> bool:
    return any(each.administrator and each.joined for each in stored.all_accounts(session))


def _new_link(accounts: AccountStore, name: str | None) -> Link:
    link = Link(name, secrets.token_urlsafe(), accounts.now + LINK_LIFETIME)
    digest, from_operator = stored.secret_digest(link.secret), accounts.caller.operator
    accounts.session.add(
        InvitationRow(digest=digest, account=name, from_operator=from_operator, expires=link.expires)
    )
    return link
