"""Accounts, and the links, sessions and tokens that prove one. Secrets are kept only as digests."""

from datetime import datetime

from sqlalchemy import UniqueConstraint
from sqlmodel import Field, SQLModel


class AccountRow(SQLModel, table=True):
    __tablename__ = "account"
    __table_args__ = (UniqueConstraint("issuer", "subject"),)

    name: str = Field(primary_key=True)
    key: str = Field(unique=True)
    """The name without case, so that two accounts cannot differ by that alone."""
    administrator: bool = False
    disabled: bool = False
    password_hash: str | None = None
    issuer: str | None = None
    subject: str | None = None
    """With the issuer, the outside identity that signs in as this account."""

    @property
    def joined(self) -> bool:
        return bool(self.password_hash or self.subject)


class InvitationRow(SQLModel, table=True):
    __tablename__ = "invitation"

    digest: str = Field(primary_key=True)
    account: str | None = Field(foreign_key="account.name")
    """None in the link that creates the first administrator."""
    from_operator: bool
    expires: datetime


class SessionRow(SQLModel, table=True):
    __tablename__ = "session"

    digest: str = Field(primary_key=True)
    account: str = Field(foreign_key="account.name", index=True)
    expires: datetime


class TokenRow(SQLModel, table=True):
    __tablename__ = "token"

    id: str = Field(primary_key=True)
    digest: str = Field(unique=True)
    account: str | None = Field(foreign_key="account.name")
    """None in an evidence token that the operator made."""
    label: str
    scopes: str
    """Separated by spaces."""
    program_id: str | None
    created: datetime
    expires: datetime
    revoked: bool = False


class AttemptRow(SQLModel, table=True):
    """A recent sign-in that has not succeeded. In the store, so that every app process counts it."""

    __tablename__ = "sign_in_attempt"

    id: str = Field(primary_key=True)
    name_digest: str
    """People do type their password as their name."""
    address: str
    time: datetime


class AccountEventRow(SQLModel, table=True):
    __tablename__ = "account_event"

    number: int = Field(primary_key=True)
    time: datetime
    actor: str
    via: str
    text: str
