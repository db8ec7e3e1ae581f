"""Delivers a message by SMTP, or to an incoming webhook in Slack's or Teams' format."""

import html
import re
import smtplib
import ssl
from contextlib import closing, suppress
from datetime import timedelta
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime
from typing import Any

from npi.model.notifications import Message
from npi.services.notifications.channels import Mail, OAuth, Webhook
from npi.store.outbox import OutboxMessage

TIMEOUT_SECONDS = 15
MAX_SUBJECT_CHARACTERS = 200
MAX_CHARACTERS = 3000
_MAX_CARD_LINES = 60
"""Each is a block of its own, and Teams takes 28 KB in all."""
_PERMANENT_STATUSES = (400, 413, 422)
"""Statuses that are not retried. Any other may be temporary, or fixed in the operator's file."""


class NotDelivered(Exception):
    """A failed delivery. It never quotes the server or a library, whose text may hold a secret."""

    def __init__(self, text: str, *, final: bool = False, wait: timedelta = timedelta()) -> None:
        super().__init__(text)
        self.final, self.wait = final, wait


def unreachable(error: BaseException) -> NotDelivered:
    """Describes the operating system error that caused a library's exception."""
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, TimeoutError):
            return NotDelivered(f"No answer came within {TIMEOUT_SECONDS} s")
        if isinstance(cause, OSError) and cause.strerror:
            return NotDelivered(f"The connection failed: {cause.strerror}")
        cause = cause.__cause__ or cause.__context__
    return NotDelivered(f"The exchange failed ({type(error).__name__})")


def send_mail(
    mail: Mail, address: str, queued: OutboxMessage, link: str | None, reply_to: str | None
) -> None:
    token = _access_token(mail.oauth) if mail.oauth else None
    try:
        with closing(_connect(mail)) as server:
            _introduce(server, mail, token)
            server.send_message(_composed(mail, address, queued, link, reply_to), mail.sender, [address])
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


def _access_token(oauth: OAuth) -> str:
    import httpx2

    form = {"grant_type": "client_credentials", "client_id": oauth.client_id, "scope": oauth.scope}
    form["client_secret"] = oauth.client_secret.get_secret_value()
    try:
        answer = httpx2.post(oauth.token_url.get_secret_value(), data=form, timeout=TIMEOUT_SECONDS)
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, OverflowError) as error:
        raise NotDelivered(f"token_url gave no token. {unreachable(error)}") from None
    with suppress(ValueError, KeyError, TypeError):
        if answer.is_success and re.fullmatch("[!-~]+", token := answer.json()["access_token"]):
            return str(token)
    code = re.search(r"AADSTS\d{1,10}", answer.text)  # Microsoft's number for the cause
    raise NotDelivered(
        f"token_url gave no token, and answered {answer.status_code} {code[0] if code else ''}".strip()
    )


def _introduce(server: smtplib.SMTP, mail: Mail, token: str | None) -> None:
    if mail.security == "starttls":
        server.starttls(context=ssl.create_default_context())
    if token:
        login = f"user={mail.user or mail.sender}\x01auth=Bearer {token}\x01\x01"
        server.ehlo()
        # A token is too long for the AUTH command's own line. A challenge that holds text is a refusal.
        server.auth("XOAUTH2", lambda challenge=None: "" if challenge else login, initial_response_ok=False)
    elif mail.user and mail.password:
        server.login(mail.user, mail.password.get_secret_value())


def _composed(
    mail: Mail, address: str, queued: OutboxMessage, link: str | None, reply_to: str | None
) -> EmailMessage:
    composed = EmailMessage(SMTP.clone(cte_type="7bit"))
    composed["From"], composed["To"] = mail.sender, address
    if reply_to:
        composed["Reply-To"] = reply_to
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


def post_webhook(webhook: Webhook, message: Message, link: str | None) -> None:
    import httpx2  # slow to import, and the command usually has nothing to send

    text = f"{message.subject}\n{message.text}"
    short = text if len(text) <= MAX_CHARACTERS else f"{text[:MAX_CHARACTERS]} [cut short]"
    body = _for_teams(short, link) if webhook.is_teams else _for_slack(short, link)
    try:
        with httpx2.stream(
            "POST", webhook.url.get_secret_value(), json=body, timeout=TIMEOUT_SECONDS
        ) as answer:
            status, asked = answer.status_code, answer.headers.get("retry-after", "")
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, OverflowError) as error:
        raise unreachable(error) from None
    if not 200 <= status < 300:
        wait = timedelta(seconds=int(asked) if re.fullmatch("[0-9]{1,5}", asked) else 0)
        raise NotDelivered(f"The webhook answered {status}", final=status in _PERMANENT_STATUSES, wait=wait)


def _for_slack(text: str, link: str | None) -> dict[str, Any]:
    # Slack needs only the escapes. Others that take its format read @names and Markdown links regardless.
    text = re.sub(r"(?<![^\W_])@|\](?=[(:\[])", "\\g<0>\u200b", html.escape(text, quote=False))
    text += f"\n{link}" if link else ""
    return {"text": text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}


def _for_teams(text: str, link: str | None) -> dict[str, Any]:
    """An Adaptive Card. A TextRun is not read as Markdown, but `{{DATE(...)}}` would still be replaced."""
    lines = filter(None, re.sub(r"\{(?=\{)", "{\u200b", text).split("\n", _MAX_CARD_LINES))
    runs = [{"type": "TextRun", "text": line} for line in lines]
    runs[0]["weight"] = "Bolder"
    card = {
        "type": "AdaptiveCard",
        "version": "1.2",
        "body": [{"type": "RichTextBlock", "inlines": [run]} for run in runs],
        "actions": [{"type": "Action.OpenUrl", "title": "Open in npi", "url": link}] if link else [],
    }
    attachment = {
        "contentType": "application/vnd.microsoft.card.adaptive",
        "contentUrl": None,
        "content": card,
    }
    return {"type": "message", "attachments": [attachment]}
