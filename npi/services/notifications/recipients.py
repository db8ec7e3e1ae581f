"""Who may receive a program's mail. Checked on queueing, and again on sending."""

from dataclasses import dataclass, field

from npi.model.diagnostics import InputError, Refused
from npi.model.formatting import truncated_list
from npi.model.notifications import Access, Channel, Message, Notice
from npi.services.notifications.channels import Channels, is_address, read_channels
from npi.services.state.access import access_of
from npi.services.state.context import Caller, Context
from npi.services.state.transaction import ProgramTransaction
from npi.store.identity import find_account

_MAX_NAMED = 20


@dataclass(frozen=True)
class Mailed:
    """What became of a mail to several people."""

    queued: list[str] = field(default_factory=list)
    already: list[str] = field(default_factory=list)
    """They have had it today."""
    unreachable: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        parts = {
            "Mail is on its way to {}.": self.queued,
            "Already mailed today: {}.": self.already,
            "Not mailed, for lack of an address or an enabled account: {}.": self.unreachable,
        }
        said = (words.format(truncated_list(names, _MAX_NAMED)) for words, names in parts.items() if names)
        return " ".join(said) or "There is nobody to mail."


def mail_channels(context: Context) -> Channels:
    """For mail that a person sends. They are not shown the operator's file, or its faults."""
    if context.caller.via == "demo":
        raise Refused("The demo sends no mail.")
    try:
        channels = read_channels()
    except InputError:
        raise Refused(
            "The site's mail settings cannot be used. `npi notify` tells its operator why."
        ) from None
    if not (channels and channels.mail):
        raise Refused("This site sends no mail. Its operator can set that up, with NPI_NOTIFICATIONS.")
    return channels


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


def address_of(
    tx: ProgramTransaction, channels: Channels, name: str, access: Access = "program"
) -> str | None:
    """None unless they may see what a message of that `access` holds.

    Anyone may name anyone in a program, so a name serves as an address only if its owner has joined.
    """
    if not channels.mail or access_of(tx, Caller("api", name)) not in (access, "program"):
        return None
    account = find_account(tx.session, name)
    if account and account.disabled:
        return None
    own = name if account and account.joined and is_address(name) else None
    return channels.mail.addresses.get(name, own)
