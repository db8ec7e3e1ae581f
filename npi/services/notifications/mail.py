"""Sending by SMTP."""

import smtplib
import ssl
from contextlib import closing, suppress
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime

from npi.model.notifications import Message
from npi.services.notifications.channels import Mail
from npi.services.notifications.failures import TIMEOUT_SECONDS, NotDelivered, unreachable
from npi.store.outbox import OutboxMessage

MAX_SUBJECT_CHARACTERS = 200


def send(mail: Mail, address: str, queued: OutboxMessage, link: str | None) -> None:
    try:
        with closing(_connect(mail)) as server:
            _introduce(server, mail)
            server.send_message(_composed(mail, address, queued, link), mail.sender, [address])
            with suppress(OSError):  # it has been accepted, and must not be sent again
                server.quit()
    except smtplib.SMTPRecipientsRefused as error:
        code, _ = error.recipients[address]
        raise NotDelivered(f"The mail server refused the address with {code}", final=code >= 550) from None
    except smtplib.SMTPResponseException as error:
        what = "the login" if isinstance(error, smtplib.SMTPAuthenticationError) else "it"
        final = isinstance(error, smtplib.SMTPDataError) and error.smtp_code >= 500
        raise NotDelivered(f"The mail server refused {what} with {error.smtp_code}", final=final) from None
    except smtplib.SMTPNotSupportedError:
        raise NotDelivered("The mail server offers no STARTTLS, or no login") from None
    except OSError as error:
        raise unreachable(error) from None


def _connect(mail: Mail) -> smtplib.SMTP:
    if mail.security == "tls":
        return smtplib.SMTP_SSL(*mail.server, timeout=TIMEOUT_SECONDS, context=ssl.create_default_context())
    return smtplib.SMTP(*mail.server, timeout=TIMEOUT_SECONDS)


def _introduce(server: smtplib.SMTP, mail: Mail) -> None:
    if mail.security == "starttls":
        server.starttls(context=ssl.create_default_context())
    if mail.user and mail.password:
        server.login(mail.user, mail.password.get_secret_value())


def _composed(mail: Mail, address: str, queued: OutboxMessage, link: str | None) -> EmailMessage:
    composed = EmailMessage(SMTP.clone(cte_type="7bit"))
    composed["From"], composed["To"] = mail.sender, address
    composed["Subject"] = _subject(queued.message)
    composed["Date"] = format_datetime(queued.created)
    composed["Message-ID"] = f"<{queued.id}@{mail.sender.partition('@')[2]}>"  # the same at every attempt
    composed["Auto-Submitted"] = "auto-generated"
    composed.set_content("\n\n".join(filter(None, (queued.message.text, link))))
    return composed


def _subject(message: Message) -> str:
    line = "".join(each if each.isprintable() else " " for each in message.subject[:MAX_SUBJECT_CHARACTERS])
    # "=?" begins an encoded word, which the library would decode, line breaks and all.
    return " ".join(line.replace("=?", "= ?").split())
