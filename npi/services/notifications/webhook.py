"""Posting to a Slack-compatible incoming webhook."""

import html
import re
from datetime import timedelta

from npi.model.notifications import Message
from npi.services.notifications.channels import Webhook
from npi.services.notifications.failures import TIMEOUT_SECONDS, NotDelivered, unreachable

MAX_CHARACTERS = 3000
_PERMANENT_STATUSES = (400, 413, 422)
"""Statuses that are not retried. Any other may be temporary, or fixed in the operator's file."""


def post(webhook: Webhook, message: Message, link: str | None) -> None:
    import httpx2  # slow to import, and the command usually has nothing to send

    text = _escaped(f"{message.subject}\n{message.text}") + (f"\n{link}" if link else "")
    body = {"text": text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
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


def _escaped(text: str) -> str:
    """Slack needs only the escapes. Others that take its format read @names and Markdown links regardless."""
    short = text if len(text) <= MAX_CHARACTERS else f"{text[:MAX_CHARACTERS]} [cut short]"
    return re.sub(r"(?<![^\W_])@|\](?=[(:\[])", "\\g<0>\u200b", html.escape(short, quote=False))
