"""The notice cursors and the outbox. Every change holds one lock, so no two processes take the same work."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import cast

from sqlmodel import Session, col, delete, func, select, update

from npi.model.notifications import Channel, Cursor, Message
from npi.store.locks import Lock, hold
from npi.store.tables.notices import NoticeCursorRow, OutboxRow


@dataclass(frozen=True)
class OutboxMessage:
    """A notification that is queued for one recipient."""

    id: str
    program_id: str
    channel: Channel
    recipient: str
    message: Message
    created: datetime
    due: datetime | None = None
    """When it is next tried, if ever."""
    attempts: int = 0
    error: str = ""


def read_cursors(session: Session) -> dict[str, Cursor]:
    rows = session.exec(select(NoticeCursorRow))
    return {row.program_id: Cursor.model_validate_json(row.document) for row in rows}


def read_cursor(session: Session, program_id: str) -> Cursor | None:
    row = session.get(NoticeCursorRow, program_id)
    return Cursor.model_validate_json(row.document) if row else None


def move_cursor(session: Session, program_id: str, old: Cursor | None, new: Cursor) -> bool:
    """False if another process has moved it first."""
    hold(session.connection(), Lock.OUTBOX)
    if read_cursor(session, program_id) != old:
        return False
    session.merge(NoticeCursorRow(program_id=program_id, document=new.model_dump_json()))
    return True


def add_messages(
    session: Session,
    program_id: str,
    message: Message,
    recipients: Iterable[tuple[Channel, str]],
    now: datetime,
) -> None:
    text = message.model_dump_json()
    session.add_all(
        OutboxRow(
            id=uuid.uuid4().hex,
            channel=channel,
            recipient=name,
            program_id=program_id,
            message=text,
            created=now,
            due=now,
        )
        for channel, name in recipients
    )


def read_messages(session: Session) -> list[OutboxMessage]:
    return [_message(row) for row in session.exec(select(OutboxRow).order_by(col(OutboxRow.number)))]


def next_message(session: Session, due_by: datetime) -> OutboxMessage | None:
    """Each recipient's news of a program goes in order, so that a lifting never overtakes its veto."""
    queues = OutboxRow.program_id, OutboxRow.channel, OutboxRow.recipient
    heads = select(func.min(OutboxRow.number)).where(col(OutboxRow.due).is_not(None)).group_by(*queues)
    due = select(OutboxRow).where(col(OutboxRow.number).in_(heads), col(OutboxRow.due) <= due_by)
    row = session.exec(due.order_by(col(OutboxRow.number)).limit(1)).first()
    return _message(row) if row else None


def claim_message(session: Session, due_by: datetime, until: datetime) -> OutboxMessage | None:
    """If its process dies, it falls due again at `until`."""
    hold(session.connection(), Lock.OUTBOX)
    if queued := next_message(session, due_by):
        postpone_message(session, queued.id, until, queued.attempts, queued.error)
    return queued


def postpone_message(
    session: Session, message_id: str, due: datetime | None, attempts: int, error: str
) -> None:
    hold(session.connection(), Lock.OUTBOX)
    session.exec(
        update(OutboxRow)
        .where(col(OutboxRow.id) == message_id)
        .values(due=due, attempts=attempts, error=error)
    )


def remove_message(session: Session, message_id: str) -> None:
    hold(session.connection(), Lock.OUTBOX)
    session.exec(delete(OutboxRow).where(col(OutboxRow.id) == message_id))


def remove_given_up(session: Session, created_before: datetime) -> None:
    hold(session.connection(), Lock.OUTBOX)
    session.exec(
        delete(OutboxRow).where(col(OutboxRow.due).is_(None), col(OutboxRow.created) < created_before)
    )


def _message(row: OutboxRow) -> OutboxMessage:
    channel, message = cast(Channel, row.channel), Message.model_validate_json(row.message)
    return OutboxMessage(
        row.id, row.program_id, channel, row.recipient, message, row.created, row.due, row.attempts, row.error
    )
