"""Who may receive a program's notifications. Checked on queueing, and again on sending."""

from npi.model.notifications import Channel, Message, Notice
from npi.services.auth.permissions import Audience
from npi.services.notifications.channels import Channels, is_address
from npi.services.state.context import Caller
from npi.services.state.transaction import ProgramTransaction
from npi.store.identity import find_account


def addressed(
    tx: ProgramTransaction, channels: Channels, notice: Notice
) -> tuple[Message, list[tuple[Channel, str]]]:
    """The message under its program's name, and the webhooks and people who get it."""
    recipients: list[tuple[Channel, str]] = []
    if notice.for_webhooks:
        recipients += (("webhook", name) for name in channels.webhooks_of(tx.program_id))
    recipients += (("mail", name) for name in sorted(notice.people) if address_of(tx, channels, name))
    subject = f"[{tx.program.title}] {notice.message.subject}"
    return notice.message.model_copy(update={"subject": subject}), recipients


def address_of(tx: ProgramTransaction, channels: Channels, name: str) -> str | None:
    """Anyone may name anyone in a program, so a name serves as an address only if its owner has joined."""
    audience = Audience(tx.program, tuple(each.terms.delegate for each in tx.delegations))
    if not (channels.mail and audience.admits(Caller("api", name))):
        return None
    account = find_account(tx.session, name)
    if account and account.disabled:
        return None
    own = name if account and account.joined and is_address(name) else None
    return channels.mail.addresses.get(name, own)
