"""Finding and removing accounts, links, sessions, tokens and sign-in attempts."""

import hashlib
from collections.abc import Sequence
from datetime import datetime

from sqlmodel import Session, col, delete, func, select

from npi.model.base import name_key
from npi.model.ledger.events import Actor
from npi.store.tables.identity import (
    AccountEventRow,
    AccountRow,
    AttemptRow,
    InvitationRow,
    SessionRow,
    TokenRow,
)


def secret_digest(secret: str) -> str:
    """Enough for long random secrets. Passwords get Argon2."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def find_account(session: Session, name: str) -> AccountRow | None:
    if not name_key(name).isprintable():
        return None
    return session.exec(select(AccountRow).where(AccountRow.key == name_key(name))).first()


def account_of_identity(session: Session, issuer: str, subject: str) -> AccountRow | None:
    query = select(AccountRow).where(AccountRow.issuer == issuer, AccountRow.subject == subject)
    return session.exec(query).first()


def all_accounts(session: Session) -> Sequence[AccountRow]:
    return session.exec(select(AccountRow).order_by(col(AccountRow.key))).all()


def add_account(session: Session, name: str) -> AccountRow:
    account = AccountRow(name=name, key=name_key(name))
    session.add(account)
    session.flush()
    return account


def find_invitation(session: Session, secret: str, now: datetime) -> InvitationRow | None:
    invitation = session.get(InvitationRow, secret_digest(secret))
    return invitation if invitation and invitation.expires > now else None


def invited_names(session: Session, now: datetime) -> set[str | None]:
    return set(session.exec(select(InvitationRow.account).where(InvitationRow.expires > now)))


def remove_invitations(session: Session, name: str | None) -> None:
    session.exec(delete(InvitationRow).where(col(InvitationRow.account) == name))


def account_of_session(session: Session, secret: str, now: datetime) -> AccountRow | None:
    live = (SessionRow.digest == secret_digest(secret), SessionRow.expires > now)
    return session.exec(select(AccountRow).join(SessionRow).where(*live)).first()


def remove_session(session: Session, secret: str) -> None:
    session.exec(delete(SessionRow).where(col(SessionRow.digest) == secret_digest(secret)))


def remove_sessions(session: Session, name: str) -> None:
    session.exec(delete(SessionRow).where(col(SessionRow.account) == name))


def remove_expired_sessions(session: Session, now: datetime) -> None:
    session.exec(delete(SessionRow).where(col(SessionRow.expires) <= now))


def find_token(session: Session, secret: str) -> TokenRow | None:
    return session.exec(select(TokenRow).where(TokenRow.digest == secret_digest(secret))).first()


def all_tokens(session: Session) -> Sequence[TokenRow]:
    return session.exec(select(TokenRow).order_by(col(TokenRow.created), col(TokenRow.id))).all()


def attempts_since(session: Session, start: datetime) -> Sequence[AttemptRow]:
    """Forgets the earlier ones."""
    session.exec(delete(AttemptRow).where(col(AttemptRow.time) <= start))
    return session.exec(select(AttemptRow)).all()


def remove_attempts(session: Session, name_digest: str, address: str | None = None) -> None:
    query = delete(AttemptRow).where(col(AttemptRow.name_digest) == name_digest)
    session.exec(query if address is None else query.where(col(AttemptRow.address) == address))


def add_event(session: Session, time: datetime, actor: Actor, text: str) -> None:
    last = session.exec(select(func.max(AccountEventRow.number))).one() or 0
    session.add(AccountEventRow(number=last + 1, time=time, actor=actor.name, via=actor.via, text=text))


def latest_events(session: Session, limit: int) -> Sequence[AccountEventRow]:
    return session.exec(
        select(AccountEventRow).order_by(col(AccountEventRow.number).desc()).limit(limit)
    ).all()
