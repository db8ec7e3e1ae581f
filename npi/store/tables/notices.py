"""Each program's notification cursor, and the queue of messages to send."""

from datetime import datetime

from sqlmodel import Field, SQLModel


class NoticeCursorRow(SQLModel, table=True):
    __tablename__ = "notice_cursor"

    program_id: str = Field(primary_key=True, foreign_key="program.id")
    document: str
    """JSON."""


class OutboxRow(SQLModel, table=True):
    """Removed once it is sent."""

    __tablename__ = "outbox"

    number: int | None = Field(default=None, primary_key=True)
    id: str = Field(unique=True)
    """Unlike the number, never used again."""
    program_id: str = Field(foreign_key="program.id")
    channel: str
    recipient: str
    """The name of a person or a webhook. A webhook's address is a secret, and is never stored."""
    message: str
    """JSON."""
    created: datetime
    due: datetime | None
    """When it may be claimed. None once it has been given up."""
    attempts: int = 0
    error: str = ""
